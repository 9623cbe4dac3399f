package dev.longshore.core;

import dev.longshore.crds.Grant;
import dev.longshore.crds.LoadJobStatus;
import dev.longshore.crds.Phase;
import dev.longshore.protocol.Failure;
import dev.longshore.protocol.Reason;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A job in the cluster: its place under the quotas, and what of it has been stored. */
final class ClusterJob {
    static final Comparator<ClusterJob> OLDEST_FIRST =
            Comparator.comparing((ClusterJob job) -> job.createdAt).thenComparingLong(job -> job.arrival);

    private static final int MAX_TABLES_IN_STATUS = 100;
    private static final int MAX_TIMES_OVERTAKEN = 10;

    /** What must reach the status, or the pods, without waiting for the next progress update. */
    private record Landmarks(
            Phase phase,
            Grant grant,
            long timesGranted,
            boolean decided,
            boolean planned,
            boolean suspended,
            String waitingFor,
            List<String> quotas,
            int podsToKeep) {}

    final String uid;
    final Instant createdAt;

    /** Orders jobs that were created in the same second. */
    final long arrival;

    final Job job;
    List<Claim> claims = List.of();
    List<String> quotaNames = List.of();
    String waitingFor = "";

    /** By younger jobs, while it was the oldest to wait for one of its quotas. */
    int timesOvertaken;

    /** Per reader. It stands while quotas are being matched again. */
    long lastRate;

    /** Its object no longer exists, and it stays only until its permits are back. */
    boolean gone;

    private @Nullable Landmarks announced;
    private @Nullable Landmarks proposed;
    private @Nullable Landmarks stored;
    private @Nullable StoredPlan planToStore;
    private String planName = "";

    ClusterJob(String uid, Instant createdAt, long arrival, Job job) {
        this.arrival = arrival;
        this.uid = uid;
        this.createdAt = createdAt;
        this.job = job;
    }

    void restore(LoadJobStatus status, Optional<Plan> plan) {
        job.restore(status, plan);
        planName = status.plan();
    }

    void claim(Quotas quotas) {
        claims = quotas.claimsOf(job.settings());
        quotaNames = claims.stream()
                .map(claim -> quotas.get(claim.quota()).name())
                .filter(name -> !name.isEmpty())
                .sorted()
                .toList();
    }

    Admission.Applicant applicant() {
        JobSettings settings = job.settings();
        return new Admission.Applicant(
                settings.namespace(),
                settings.limits().priority(),
                createdAt,
                job.admitted(),
                timesOvertaken >= MAX_TIMES_OVERTAKEN,
                claims,
                gone ? Demand.NONE : job.demand());
    }

    private Landmarks landmarks() {
        return new Landmarks(
                job.composer().phase(),
                job.grant(),
                job.timesGranted(),
                job.run().decided(),
                job.run().plan().isPresent(),
                job.suspended(),
                waitingFor,
                quotaNames,
                pods(Executor::wanted).size());
    }

    /** Whether something urgent has happened since this was last asked. */
    boolean hasNews() {
        Landmarks now = landmarks();
        boolean news = !now.equals(announced);
        announced = now;
        return news;
    }

    boolean considered() {
        return announced != null;
    }

    JobUpdate update() {
        if (job.run().stage() == Run.Stage.STORE_PLAN && planName.isEmpty()) {
            packPlan();
        }
        proposed = landmarks();
        return new JobUpdate(
                job.composer().compose(quotaNames, waitingFor, planName, MAX_TABLES_IN_STATUS),
                !proposed.equals(stored),
                Optional.ofNullable(planToStore),
                pods(executor -> executor.state == Executor.State.STARTING),
                pods(Executor::wanted));
    }

    private void packPlan() {
        Plan plan = job.run().plan().orElseThrow();
        StoredPlan packed = StoredPlan.of(job.settings(), plan);
        if (packed.content().length > StoredPlan.MAX_BYTES) {
            job.run()
                    .stop(
                            new Failure(
                                    Reason.INVALID_SPEC,
                                    "The plan for " + plan.tables().size()
                                            + " tables is too large to store; share them between several jobs with spec.tables."));
        } else {
            planToStore = packed;
            planName = packed.name();
        }
    }

    /** The status of the last {@link #update} is stored. */
    void stored(LoadJobStatus status) {
        job.stored(status);
        stored = proposed;
        planToStore = null;
    }

    void planRefused(Failure why) {
        planToStore = null;
        planName = "";
        job.run().stop(why);
    }

    private Set<String> pods(Predicate<Executor> which) {
        Collection<Executor> executors = job.crew().executors();
        return executors.isEmpty()
                ? Set.of()
                : executors.stream()
                        .filter(which)
                        .map(executor -> executor.name)
                        .collect(Collectors.toSet());
    }
}
