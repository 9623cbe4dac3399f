package dev.longshore.controller;

import dev.longshore.core.Coordinator;
import dev.longshore.core.InvalidJobException;
import dev.longshore.core.JobUpdate;
import dev.longshore.core.StoredPlan;
import dev.longshore.crds.LoadJob;
import dev.longshore.crds.LoadJobStatus;
import dev.longshore.crds.Phase;
import dev.longshore.protocol.Failure;
import dev.longshore.protocol.Reason;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.reconciler.Cleaner;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.DeleteControl;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the cluster show what the coordinator has decided for a job: its plan, then its status, then its pods. */
@ControllerConfiguration(name = "loadjob", finalizerName = "longshore.dev/staging")
final class LoadJobReconciler implements Reconciler<LoadJob>, Cleaner<LoadJob> {
    private static final Logger LOG = LoggerFactory.getLogger(LoadJobReconciler.class);
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(2);
    private static final Duration SOON = Duration.ofMillis(100);
    private static final Failure DELETED = new Failure(Reason.STOPPED, "The job was deleted.");

    /** When to look again. The coordinator also asks for a look whenever it has news. */
    private record Progressed(boolean over, Optional<Duration> lookAgain) {
        static final Progressed OVER = new Progressed(true, Optional.empty());
        static final Progressed WAITING = new Progressed(false, Optional.empty());

        static Progressed after(Duration delay) {
            return new Progressed(false, Optional.of(delay));
        }
    }

    private final KubernetesClient client;
    private final Coordinator coordinator;
    private final Leader leader;
    private final JobRegistry jobs;
    private final ExecutorPods pods;

    LoadJobReconciler(
            KubernetesClient client, Coordinator coordinator, Leader leader, JobRegistry jobs, ExecutorPods pods) {
        this.client = client;
        this.coordinator = coordinator;
        this.leader = leader;
        this.jobs = jobs;
        this.pods = pods;
    }

    @Override
    public List<EventSource<?, LoadJob>> prepareEventSources(EventSourceContext<LoadJob> context) {
        jobs.watch(context.getPrimaryCache());
        return List.of(jobs.triggers());
    }

    @Override
    public UpdateControl<LoadJob> reconcile(LoadJob job, Context<LoadJob> context) {
        Progressed progressed = advance(job);
        UpdateControl<LoadJob> control = UpdateControl.noUpdate();
        (progressed.over() ? expire(job) : progressed.lookAgain()).ifPresent(control::rescheduleAfter);
        return control;
    }

    @Override
    public DeleteControl cleanup(LoadJob job, Context<LoadJob> context) {
        Progressed progressed = advance(job);
        return progressed.over()
                ? DeleteControl.defaultDelete()
                : DeleteControl.noFinalizerRemoval()
                        .rescheduleAfter(progressed.lookAgain().orElse(PROGRESS_INTERVAL));
    }

    private Progressed advance(LoadJob job) {
        if (!leader.leading()) {
            return Progressed.after(SOON.multipliedBy(5));
        }
        String uid = job.getMetadata().getUid();
        // Only the cache's word ends a job. Were it forgotten any sooner, an older object could start it again.
        if (job.getStatus() != null && JobUpdate.over(job.getStatus())) {
            jobs.forget(uid);
            return Progressed.OVER;
        }
        try {
            return advanceOrRefuse(job, uid);
        } catch (KubernetesClientException e) {
            if (ApiErrors.conflict(e)) {
                return Progressed.after(SOON);
            }
            // The framework's own retries give up after a few, and a job must not.
            LOG.warn("{} could not be reconciled: {}", job, ApiErrors.sentence(e));
            return Progressed.after(PROGRESS_INTERVAL);
        } catch (RuntimeException e) {
            LOG.error("{} could not be reconciled.", job, e);
            return Progressed.after(PROGRESS_INTERVAL);
        }
    }

    private Progressed advanceOrRefuse(LoadJob job, String uid) {
        JobRecord record;
        try {
            record = jobs.register(job);
        } catch (InvalidJobException e) {
            new JobRecord(client, job).write(JobUpdate.refusal(e, InstantSource.system()));
            return Progressed.after(SOON);
        }
        record.see(job);
        if (job.isMarkedForDeletion()) {
            coordinator.stop(uid, DELETED);
        }
        return coordinator.update(uid).map(update -> apply(record, update)).orElse(Progressed.WAITING);
    }

    private Progressed apply(JobRecord record, JobUpdate update) {
        LoadJob job = record.latest();
        LoadJobStatus status = update.status();
        if (update.planToStore().isPresent()
                && !storePlan(job, update.planToStore().get())) {
            return Progressed.after(SOON);
        }
        Duration untilProgress = PROGRESS_INTERVAL.minus(record.sinceLastWrite());
        if (!record.shows(status) && (update.urgent() || untilProgress.isNegative())) {
            record.write(status);
            untilProgress = PROGRESS_INTERVAL;
        }
        if (record.shows(status) || update.urgent()) {
            coordinator.stored(job.getMetadata().getUid(), status);
        }
        pods.align(job, update);
        if (JobUpdate.over(status)) {
            return Progressed.after(SOON);
        }
        boolean resting = status.phase() == Phase.Queued || status.phase() == Phase.Suspended;
        return resting && record.shows(status)
                ? Progressed.WAITING
                : Progressed.after(untilProgress.isNegative() ? PROGRESS_INTERVAL : untilProgress);
    }

    private boolean storePlan(LoadJob job, StoredPlan plan) {
        try {
            PlanStore.write(client, job, plan);
            return true;
        } catch (KubernetesClientException e) {
            if (!ApiErrors.refusal(e)) {
                throw e;
            }
            coordinator.planRefused(
                    job.getMetadata().getUid(),
                    new Failure(
                            Reason.PERMISSION_DENIED,
                            "The job's plan could not be stored in a ConfigMap: " + ApiErrors.sentence(e)));
            return false;
        }
    }

    /** Deletes an ended job whose time is up, or returns how long it has left. */
    private Optional<Duration> expire(LoadJob job) {
        Long ttlSeconds = job.getSpec().ttlSecondsAfterFinished();
        if (ttlSeconds == null) {
            return Optional.empty();
        }
        Duration left = Duration.between(
                Instant.now(), Instant.parse(job.getStatus().completionTime()).plusSeconds(ttlSeconds));
        if (!left.isNegative()) {
            return Optional.of(left.plusMillis(1));
        }
        // The version keeps this from deleting a newer job of the same name.
        client.resource(job)
                .lockResourceVersion(job.getMetadata().getResourceVersion())
                .delete();
        return Optional.empty();
    }
}
