package dev.longshore.tests.faults;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.awaitility.core.ConditionTimeoutException;

/** Waits whose end is a finding, not an error. */
final class Waiting {
    private static final Duration INTERVAL = Duration.ofMillis(100);

    private Waiting() {}

    /** False if the time ran out first. */
    static boolean until(Duration deadline, BooleanSupplier condition) {
        try {
            await().pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(INTERVAL)
                    .atMost(deadline.plus(INTERVAL))
                    .until(condition::getAsBoolean);
            return true;
        } catch (ConditionTimeoutException e) {
            return false;
        }
    }
}
