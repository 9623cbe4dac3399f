package dev.longshore.controller;

import dev.longshore.core.Coordinator;
import dev.longshore.crds.LoadQuota;
import dev.longshore.crds.LoadQuotaStatus;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.rate.RateLimited;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Shows who holds a quota. The status only informs: the ledger is rebuilt from the jobs' own. */
@ControllerConfiguration(name = "loadquota", generationAwareEventProcessing = false)
@RateLimited(maxReconciliations = 4, within = 1)
final class LoadQuotaReconciler implements Reconciler<LoadQuota> {
    private static final Duration AGAIN = Duration.ofMillis(500);

    private final KubernetesClient client;
    private final Coordinator coordinator;
    private final Leader leader;
    private final Triggers<LoadQuota> triggers;

    LoadQuotaReconciler(KubernetesClient client, Coordinator coordinator, Leader leader, Triggers<LoadQuota> triggers) {
        this.client = client;
        this.coordinator = coordinator;
        this.leader = leader;
        this.triggers = triggers;
    }

    @Override
    public List<EventSource<?, LoadQuota>> prepareEventSources(EventSourceContext<LoadQuota> context) {
        return List.of(triggers);
    }

    @Override
    public UpdateControl<LoadQuota> reconcile(LoadQuota quota, Context<LoadQuota> context) {
        UpdateControl<LoadQuota> control = UpdateControl.noUpdate();
        Optional<LoadQuotaStatus> status =
                leader.leading() ? coordinator.quotaStatus(quota.getMetadata().getName()) : Optional.empty();
        if (status.isEmpty()) {
            return control.rescheduleAfter(AGAIN);
        }
        if (!status.get().equals(quota.getStatus())) {
            quota.setStatus(status.get());
            try {
                client.resource(quota)
                        .lockResourceVersion(quota.getMetadata().getResourceVersion())
                        .updateStatus();
            } catch (KubernetesClientException e) {
                return control.rescheduleAfter(AGAIN);
            }
        }
        return control;
    }
}
