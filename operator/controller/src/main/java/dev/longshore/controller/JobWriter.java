package dev.longshore.controller;

import dev.longshore.core.Coordinator;
import dev.longshore.core.JobUpdate;
import dev.longshore.core.StoredPlan;
import dev.longshore.crds.LoadJob;
import dev.longshore.crds.LoadJobStatus;
import dev.longshore.crds.Phase;
import dev.longshore.protocol.Failure;
import dev.longshore.protocol.Reason;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the cluster show what the coordinator has decided for a job: its plan, then its status, then its pods. */
final class JobWriter {
    private static final Logger LOG = LoggerFactory.getLogger(JobWriter.class);
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(2);
    private static final Duration SOON = Duration.ofMillis(100);

    private final KubernetesClient client;
    private final Coordinator coordinator;
    private final JobRegistry jobs;
    private final ExecutorPods pods;

    JobWriter(KubernetesClient client, Coordinator coordinator, JobRegistry jobs, ExecutorPods pods) {
        this.client = client;
        this.coordinator = coordinator;
        this.jobs = jobs;
        this.pods = pods;
    }

    /** Returns when to write again, unless only news from the coordinator would be a reason to. */
    Optional<Duration> write(JobRecord record) {
        synchronized (record) {
            try {
                return record.over()
                        ? Optional.empty()
                        : coordinator.update(record.uid()).flatMap(update -> apply(record, update));
            } catch (KubernetesClientException e) {
                LOG.warn("{} could not be brought up to date: {}", record.latest(), ApiErrors.sentence(e));
            } catch (RuntimeException e) {
                LOG.error("{} could not be brought up to date.", record.latest(), e);
            }
            return Optional.of(PROGRESS_INTERVAL);
        }
    }

    private Optional<Duration> apply(JobRecord record, JobUpdate update) {
        LoadJob job = record.latest();
        LoadJobStatus status = update.status();
        if (update.planToStore().isPresent()
                && !storePlan(job, update.planToStore().get())) {
            return Optional.of(SOON);
        }
        Duration untilProgress = PROGRESS_INTERVAL.minus(record.sinceLastWrite());
        if (!record.shows(status) && (update.urgent() || untilProgress.isNegative())) {
            if (!record.write(status)) {
                jobs.readAgain(record);
                return Optional.of(SOON);
            }
            untilProgress = PROGRESS_INTERVAL;
        }
        if (record.shows(status)) {
            coordinator.stored(record.uid(), status);
        }
        pods.align(job, update);
        if (record.over()) {
            jobs.reconcile(record);
            return Optional.empty();
        }
        boolean resting = status.phase() == Phase.Queued || status.phase() == Phase.Suspended;
        return resting && record.shows(status)
                ? Optional.empty()
                : Optional.of(untilProgress.isNegative() ? PROGRESS_INTERVAL : untilProgress);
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
}
