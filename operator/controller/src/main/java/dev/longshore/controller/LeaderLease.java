package dev.longshore.controller;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the framework's election leaves undone with its Lease: numbering the term, and giving it up. */
record LeaderLease(KubernetesClient client, String namespace, String identity) {
    static final String NAME = "longshore";

    private static final Logger LOG = LoggerFactory.getLogger(LeaderLease.class);
    private static final int RELEASE_SECONDS = 2;

    /** Higher for every later leader, whatever the nodes' clocks say and whichever process began first. */
    long term() {
        return Long.parseLong(held().orElseThrow(() -> new IllegalStateException("Another replica leads already."))
                .getMetadata()
                .getResourceVersion());
    }

    /** If this fails, the Lease runs out by itself. */
    void release() {
        CompletableFuture.runAsync(this::clearHolder)
                .orTimeout(RELEASE_SECONDS, TimeUnit.SECONDS)
                .exceptionally(error -> {
                    LOG.warn("The Lease could not be given up: {}", error.toString());
                    return null;
                })
                .join();
    }

    private void clearHolder() {
        for (Optional<Lease> lease = held(); lease.isPresent(); lease = held()) {
            lease.get().getSpec().setHolderIdentity("");
            try {
                client.resource(lease.get())
                        .lockResourceVersion(lease.get().getMetadata().getResourceVersion())
                        .update();
                LOG.info("The Lease is free for another replica.");
                return;
            } catch (KubernetesClientException e) {
                // This process is still renewing it.
                if (!ApiErrors.conflict(e)) {
                    throw e;
                }
            }
        }
    }

    private Optional<Lease> held() {
        return Optional.ofNullable(
                        client.leases().inNamespace(namespace).withName(NAME).get())
                .filter(lease -> identity.equals(lease.getSpec().getHolderIdentity()));
    }
}
