package dev.longshore.core;

import dev.longshore.crds.LoadJobStatus;
import dev.longshore.protocol.Failure;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Reply;
import dev.longshore.protocol.Report;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/** A job on this machine: one sidecar in the same process, no quotas, and nothing to store. Safe for any thread. */
public final class LocalRun {
    private static final Terms TERMS =
            new Terms(Duration.ofHours(1), Duration.ofMinutes(5), Duration.ofSeconds(20), true);
    private static final Reply FINISHED =
            new Reply(1, Optional.empty(), List.of(), TERMS.lease().toMillis(), 10, 0);

    private final Job job;

    public LocalRun(JobSettings settings, InstantSource clock) {
        job = new Job(settings, clock.instant(), TERMS, FINISHED.term(), new Ids(clock), clock);
        if (settings.limits().suspend()) {
            throw new InvalidJobException("spec.suspend is true, and nothing could resume a local run; remove it.");
        }
    }

    public synchronized Reply heartbeat(Report report) {
        if (executor().isEmpty()) {
            admit();
        }
        executor().ifPresent(executor -> job.receive(executor, report));
        job.tick();
        if (job.run().stage() == Run.Stage.STORE_PLAN) {
            job.run().planStored();
            job.composer().compose(List.of(), "", "", 0); // Starts the clock for the rate.
        }
        job.run().verdictStored();
        admit();
        return executor()
                .map(executor -> {
                    // One that has just replaced the last has not seen this report yet.
                    job.receive(executor, report);
                    return job.reply(executor, 0);
                })
                .orElse(FINISHED);
    }

    private Optional<Executor> executor() {
        return job.crew().executors().stream().findFirst();
    }

    private void admit() {
        Demand demand = job.demand();
        job.allot(demand.permits(), demand.slots());
        for (int missing = job.missingPermits(); missing > 0; missing--) {
            job.grantPermit(Integer.MAX_VALUE);
        }
        while (job.missingSlots() > 0) {
            job.grantSlot();
        }
        job.grantStored(job.grant());
    }

    public synchronized boolean ended() {
        return job.ended();
    }

    /** Stops loading and drops the staging. Running the same manifest again goes on with the unpublished tables. */
    public synchronized void interrupt() {
        job.run()
                .interrupt(new Failure(
                        Reason.STOPPED,
                        "Interrupted; run the same manifest again to load the tables that were not yet published."));
    }

    public synchronized LoadJobStatus status() {
        return job.composer().compose(List.of(), "", "", Integer.MAX_VALUE);
    }

    public synchronized Optional<Plan> plan() {
        return job.run().plan();
    }
}
