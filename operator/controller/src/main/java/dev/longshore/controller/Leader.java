package dev.longshore.controller;

import dev.longshore.core.Coordinator;
import dev.longshore.crds.LoadQuota;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The elected replica's main loop: rebuild the ledger from statuses, then run admission whenever something has changed. */
final class Leader {
    static final Duration LEASE = Duration.ofSeconds(10);
    static final Duration RENEW_DEADLINE = Duration.ofSeconds(7);

    private static final Logger LOG = LoggerFactory.getLogger(Leader.class);
    private static final Duration STEP = Duration.ofMillis(10);
    private static final Duration IDLE_PASS = Duration.ofMillis(250);
    private static final Duration SWEEP = Duration.ofSeconds(5);

    private final KubernetesClient client;
    private final Coordinator coordinator;
    private final JobRegistry jobs;
    private final ExecutorPods pods;
    private final Triggers<LoadQuota> quotaTriggers;
    private volatile boolean leading;
    private volatile long aliveAtNanos;

    Leader(
            KubernetesClient client,
            Coordinator coordinator,
            JobRegistry jobs,
            ExecutorPods pods,
            Triggers<LoadQuota> quotaTriggers) {
        this.client = client;
        this.coordinator = coordinator;
        this.jobs = jobs;
        this.pods = pods;
        this.quotaTriggers = quotaTriggers;
    }

    /** False until the ledger is rebuilt. A process that was frozen for so long that another may lead ends here. */
    boolean leading() {
        if (leading && System.nanoTime() - aliveAtNanos > RENEW_DEADLINE.toNanos()) {
            LOG.error(
                    "This process stood still for longer than its leadership lasts, and ends so as not to act beside its successor.");
            Runtime.getRuntime().halt(1);
        }
        return leading;
    }

    /** Never returns. A fault ends the process, so that the other replica takes over. */
    void lead() {
        try {
            watchQuotas();
            jobs.recover();
            pods.watch();
            jobs.known().forEach(pods::accountFor);
            aliveAtNanos = System.nanoTime();
            leading = true;
            LOG.info("Leading, with {} unfinished jobs.", jobs.known().size());
            loop();
        } catch (InterruptedException | RuntimeException e) {
            LOG.error("The leader's loop failed.", e);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private void loop() throws InterruptedException {
        long passedAt = 0;
        long passTook = 0;
        long sweptAt = 0;
        while (leading()) {
            long now = System.nanoTime();
            aliveAtNanos = now;
            // Passes hold the coordinator's lock, so they may take a fifth of the time at most.
            long pause = Math.max(4 * passTook, coordinator.stirred() ? 0 : IDLE_PASS.toNanos());
            if (passedAt == 0 || now - passedAt >= Math.min(pause, 4 * IDLE_PASS.toNanos())) {
                Coordinator.News news = coordinator.pass();
                passedAt = System.nanoTime();
                passTook = passedAt - now;
                news.jobs().forEach(jobs::trigger);
                news.quotas().forEach(name -> quotaTriggers.fire(new ResourceID(name)));
            }
            if (sweptAt == 0 || now - sweptAt >= SWEEP.toNanos()) {
                sweptAt = now;
                pods.sweepOrphans();
            }
            Thread.sleep(STEP.toMillis());
        }
    }

    /** A reconciler hears of a deletion only through a finalizer, which a quota has no need of. */
    private void watchQuotas() {
        var informer = client.resources(LoadQuota.class).inform(new ResourceEventHandler<LoadQuota>() {
            @Override
            public void onAdd(LoadQuota quota) {
                coordinator.putQuota(quota.getMetadata().getName(), quota.getSpec());
            }

            @Override
            public void onUpdate(LoadQuota before, LoadQuota quota) {
                onAdd(quota);
            }

            @Override
            public void onDelete(LoadQuota quota, boolean finalStateUnknown) {
                coordinator.removeQuota(quota.getMetadata().getName());
            }
        });
        // Handlers run later, and the first pass must know every quota.
        for (LoadQuota quota : client.resources(LoadQuota.class).list().getItems()) {
            if (informer.getStore().getByKey(quota.getMetadata().getName()) != null) {
                coordinator.putQuota(quota.getMetadata().getName(), quota.getSpec());
            }
        }
    }
}
