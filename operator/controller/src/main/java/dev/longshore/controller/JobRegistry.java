package dev.longshore.controller;

import dev.longshore.core.Coordinator;
import dev.longshore.core.InvalidJobException;
import dev.longshore.core.JobSettings;
import dev.longshore.core.JobUpdate;
import dev.longshore.core.Plan;
import dev.longshore.crds.LoadJob;
import dev.longshore.crds.LoadJobStatus;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Tells the coordinator about LoadJobs, and remembers which object each UID belongs to. */
final class JobRegistry {
    private static final long PAGE = 500;

    private final KubernetesClient client;
    private final Coordinator coordinator;
    private final Triggers<LoadJob> triggers = new Triggers<>();
    private final Map<String, JobRecord> records = new ConcurrentHashMap<>();

    JobRegistry(KubernetesClient client, Coordinator coordinator) {
        this.client = client;
        this.coordinator = coordinator;
    }

    /** Reads from the API server, never from a cache: a grant that a cache hasn't seen yet would go uncounted. */
    void recover() {
        String next = null;
        do {
            var page = client.resources(LoadJob.class)
                    .inAnyNamespace()
                    .list(new ListOptionsBuilder()
                            .withLimit(PAGE)
                            .withContinue(next)
                            .build());
            for (LoadJob job : page.getItems()) {
                if (job.getStatus() != null && !JobUpdate.over(job.getStatus())) {
                    try {
                        register(job);
                    } catch (InvalidJobException e) {
                        // Its reconciler meets the same fault, and writes it into the status.
                    }
                }
            }
            next = page.getMetadata().getContinue();
        } while (next != null && !next.isEmpty());
    }

    /** @throws InvalidJobException if the spec is wrong */
    JobRecord register(LoadJob job) {
        ObjectMeta metadata = job.getMetadata();
        String uid = metadata.getUid();
        JobRecord known = records.get(uid);
        if (known != null && metadata.getGeneration() <= known.generation()) {
            return known;
        }
        JobSettings settings =
                JobSettings.of(metadata.getNamespace(), metadata.getName(), JobSettings.ownerOf(uid), job.getSpec());
        if (known != null) {
            known.see(job);
            coordinator.change(uid, settings);
            return known;
        }
        var record = new JobRecord(client, job);
        Optional<LoadJobStatus> status = Optional.ofNullable(job.getStatus());
        Optional<Plan> plan = status.filter(found -> !found.plan().isEmpty())
                .flatMap(found -> PlanStore.read(client, metadata.getNamespace(), settings.owner(), found.plan()));
        records.put(uid, record);
        coordinator.add(uid, Instant.parse(metadata.getCreationTimestamp()), settings, status, plan);
        return record;
    }

    void forget(String uid) {
        records.remove(uid);
        coordinator.remove(uid);
    }

    void trigger(String uid) {
        Optional.ofNullable(records.get(uid))
                .ifPresent(record -> triggers.fire(ResourceID.fromResource(record.latest())));
    }

    Collection<LoadJob> known() {
        return records.values().stream().map(JobRecord::latest).toList();
    }

    Triggers<LoadJob> triggers() {
        return triggers;
    }
}
