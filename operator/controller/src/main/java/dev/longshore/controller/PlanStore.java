package dev.longshore.controller;

import dev.longshore.core.Plan;
import dev.longshore.core.StoredPlan;
import dev.longshore.crds.LoadJob;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Base64;
import java.util.Optional;

/** Keeps a job's plan in a ConfigMap that the job owns. */
final class PlanStore {

    private PlanStore() {}

    static void write(KubernetesClient client, LoadJob job, StoredPlan plan) {
        ConfigMap map = new ConfigMapBuilder()
                .withMetadata(Children.metadata(job, plan.name()))
                .withImmutable(true)
                .addToBinaryData(StoredPlan.KEY, Base64.getEncoder().encodeToString(plan.content()))
                .build();
        try {
            client.resource(map).create();
        } catch (KubernetesClientException e) {
            // Its name is its digest, so one that exists is the same.
            if (!ApiErrors.conflict(e)) {
                throw e;
            }
        }
    }

    static Optional<Plan> read(KubernetesClient client, String namespace, String owner, String name) {
        return Optional.ofNullable(client.configMaps()
                        .inNamespace(namespace)
                        .withName(name)
                        .get())
                .map(map -> map.getBinaryData().get(StoredPlan.KEY))
                .flatMap(content ->
                        StoredPlan.open(owner, name, Base64.getDecoder().decode(content)));
    }
}
