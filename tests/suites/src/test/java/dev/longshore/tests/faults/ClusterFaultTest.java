package dev.longshore.tests.faults;

import dev.longshore.tests.cluster.ClusterSuite;
import dev.longshore.tests.cluster.Namespace;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@ClusterSuite
class ClusterFaultTest {
    /** Short, so that a run needn't wait long for a fence, yet enough for a pod on two saturated cores. */
    private static final ChartTimeouts SHORT = new ChartTimeouts(Duration.ofSeconds(10), Duration.ofSeconds(10));

    @Test
    void everyPromiseHoldsUnderSeededFaults(Namespace namespace) {
        ChartTimeouts usual = ChartTimeouts.current();
        SHORT.install();
        try (Servers servers = new Servers();
                Driver driver = new ClusterDriver(servers, namespace)) {
            new SeededRuns(servers, driver, 8, 8).assertEveryPromiseHeld();
        } finally {
            usual.install();
        }
    }
}
