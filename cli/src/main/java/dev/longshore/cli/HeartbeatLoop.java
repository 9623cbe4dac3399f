package dev.longshore.cli;

import dev.longshore.core.FailedStatus;
import dev.longshore.core.LocalRun;
import dev.longshore.crds.LoadJobStatus;
import dev.longshore.sidecar.Sidecar;
import java.time.Duration;
import java.time.InstantSource;
import java.util.OptionalLong;

/** Carries heartbeats between a local run and its sidecar until the run has ended. */
final class HeartbeatLoop {
    private static final Duration CLEAN_UP_DEADLINE = Duration.ofSeconds(25);
    /** A status takes time in proportion to the number of tables, and heartbeats may come by the thousand. */
    private static final Duration VIEW_INTERVAL = Duration.ofMillis(200);

    private final LocalRun run;
    private final Sidecar sidecar;
    private final ProgressView view;
    /** Set by a signal: when to stop waiting for the clean-up. */
    private volatile OptionalLong giveUpNanos = OptionalLong.empty();

    HeartbeatLoop(LocalRun run, Sidecar sidecar, ProgressView view) {
        this.run = run;
        this.sidecar = sidecar;
        this.view = view;
    }

    LoadJobStatus runToEnd() throws InterruptedException {
        long shownNanos = System.nanoTime();
        while (!run.ended()) {
            sidecar.apply(run.heartbeat(sidecar.nextReport()));
            long now = System.nanoTime();
            if (!run.ended() && giveUpNanos.stream().anyMatch(deadline -> now - deadline >= 0)) {
                return givenUp(run.status());
            }
            if (now - shownNanos >= VIEW_INTERVAL.toNanos() && !run.ended()) {
                shownNanos = now;
                view.show(run.status());
            }
        }
        return run.status();
    }

    /** The first call stops the load and lets it clean up; a second doesn't wait for that. For any thread. */
    synchronized void interrupt() {
        giveUpNanos = OptionalLong.of(System.nanoTime() + (giveUpNanos.isEmpty() ? CLEAN_UP_DEADLINE.toNanos() : 0));
        run.interrupt();
        sidecar.reportSoon();
    }

    private static LoadJobStatus givenUp(LoadJobStatus last) {
        return FailedStatus.after(
                last,
                "Stopped",
                "Interrupted before the staging was dropped; run the same manifest again to finish the load and drop it.",
                InstantSource.system());
    }
}
