package dev.longshore.controller;

import dev.longshore.core.Words;
import dev.longshore.crds.LoadJob;
import dev.longshore.crds.LoadJobStatus;
import dev.longshore.crds.Phase;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One event for each phase that a job enters. */
final class PhaseEvents {
    private static final Logger LOG = LoggerFactory.getLogger(PhaseEvents.class);

    private PhaseEvents() {}

    static void record(KubernetesClient client, LoadJob job, LoadJobStatus status) {
        ObjectMeta metadata = job.getMetadata();
        String message = !status.message().isEmpty()
                ? status.message()
                : status.phase() == Phase.Running
                        ? "Loading " + Words.count(status.tableCounts().total(), "table") + "."
                        : "Reading the source's tables and sizes.";
        LOG.info("{} is {}: {}", job, status.phase(), message);
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        var event = new EventBuilder()
                .withNewMetadata()
                .withNamespace(metadata.getNamespace())
                .withName(metadata.getName() + "." + metadata.getResourceVersion())
                .endMetadata()
                .withNewInvolvedObject()
                .withApiVersion(job.getApiVersion())
                .withKind(job.getKind())
                .withNamespace(metadata.getNamespace())
                .withName(metadata.getName())
                .withUid(metadata.getUid())
                .endInvolvedObject()
                .withNewSource()
                .withComponent("longshore")
                .endSource()
                .withType(status.phase() == Phase.Failed ? "Warning" : "Normal")
                .withReason(status.phase().name())
                .withMessage(message)
                .withFirstTimestamp(now)
                .withLastTimestamp(now)
                .withCount(1)
                .build();
        try {
            client.resource(event).create();
        } catch (KubernetesClientException e) {
            // The status says the same, so a lost event must not hold the job up.
            LOG.warn("The event for {} was not recorded: {}", job, ApiErrors.sentence(e));
        }
    }
}
