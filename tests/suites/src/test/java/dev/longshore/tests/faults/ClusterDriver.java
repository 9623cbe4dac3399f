package dev.longshore.tests.faults;

import static java.util.Objects.requireNonNull;

import dev.longshore.crds.LoadJob;
import dev.longshore.crds.LoadJobSpec;
import dev.longshore.crds.LoadJobStatus;
import dev.longshore.tests.cluster.Cluster;
import dev.longshore.tests.cluster.Faults;
import dev.longshore.tests.cluster.Namespace;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs jobs in the cluster. It watches them instead of polling with kubectl, which would take one of two cores. */
final class ClusterDriver implements Driver {
    private static final Duration DEADLINE = Duration.ofMinutes(5);
    private static final Duration KUBELET_DELAY = Duration.ofSeconds(30);
    private static final Duration PAST_LEASE = Duration.ofSeconds(2);

    private final KubernetesClient client = new KubernetesClientBuilder().build();
    private final String namespace;
    private final Duration lease;
    private final Map<String, LoadJobStatus> statuses = new ConcurrentHashMap<>();
    private final Set<String> outOfMemory = ConcurrentHashMap.newKeySet();
    private final SharedIndexInformer<Pod> pods;

    ClusterDriver(Servers servers, Namespace namespace) {
        this.namespace = namespace.name();
        lease = ChartTimeouts.current().lease();
        Map.of("source", servers.source, "target", servers.target)
                .forEach((name, server) -> namespace.apply("""
                apiVersion: v1
                kind: Secret
                metadata: {name: %s}
                stringData: {username: "%s", password: "%s"}
                """.formatted(name, server.username(), server.password())));
        client.resources(LoadJob.class).inNamespace(this.namespace).inform(eachVersion(job -> {
            if (job.getStatus() != null) {
                statuses.put(job.getMetadata().getName(), job.getStatus());
            }
        }));
        pods = client.pods().inNamespace(this.namespace).inform(eachVersion(pod -> {
            if (pod.getStatus().getInitContainerStatuses().toString().contains("reason=OOMKilled")) {
                outOfMemory.add(pod.getMetadata().getName());
            }
        }));
    }

    private static <T> ResourceEventHandler<T> eachVersion(Consumer<T> observer) {
        return new ResourceEventHandler<>() {
            @Override
            public void onAdd(T object) {
                observer.accept(object);
            }

            @Override
            public void onUpdate(T before, T object) {
                observer.accept(object);
            }

            @Override
            public void onDelete(T object, boolean finalStateUnknown) {
                observer.accept(object);
            }
        };
    }

    /** Signals need the node, which only the local cluster lets the suite enter. */
    @Override
    public Set<FaultKind> kinds() {
        Set<FaultKind> kinds =
                FaultKind.anywhereAnd(FaultKind.DELETED_POD, FaultKind.FORCE_DELETED_POD, FaultKind.EVICTED_POD);
        if (Cluster.isLocal()) {
            kinds.addAll(List.of(
                    FaultKind.STALL_PAST_LEASE,
                    FaultKind.KILLED_SIDECAR,
                    FaultKind.KILLED_EXECUTOR,
                    FaultKind.OOM_KILL,
                    FaultKind.KILLED_OPERATOR));
        }
        return kinds;
    }

    @Override
    public String proxyAddress() {
        String databases = Cluster.databaseHost().address();
        if (!Cluster.isLocal()) {
            return databases;
        }
        // This sends nothing. It asks which of this machine's addresses faces the node.
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.connect(new InetSocketAddress(databases, 1));
            return socket.getLocalAddress().getHostAddress();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public RunningJob start(String name, LoadJobSpec spec) {
        LoadJob job = new LoadJob();
        job.setMetadata(
                new ObjectMetaBuilder().withNamespace(namespace).withName(name).build());
        job.setSpec(spec);
        client.resource(job).create();
        return new ClusterJob(name);
    }

    @Override
    public void close() {
        client.close();
    }

    private synchronized void killOperator() {
        Faults.awaitAllReplicas();
        Faults.killLeader();
    }

    private final class ClusterJob implements RunningJob {
        private final String name;

        ClusterJob(String name) {
            this.name = name;
        }

        @Override
        public boolean inflict(FaultKind kind, String address) {
            if (kind == FaultKind.STOPPED_JOB) {
                return delete();
            }
            if (kind == FaultKind.KILLED_OPERATOR) {
                killOperator();
                return !ended();
            }
            // A pod connects before the kubelet has reported its address and its containers.
            Waiting.until(KUBELET_DELAY, () -> ended() || podAt(address).isPresent());
            return podAt(address)
                    .filter(pod -> !pod.isMarkedForDeletion())
                    .map(pod -> strike(kind, pod))
                    .orElse(false);
        }

        /** Where addresses are translated on the way, any of the job's pods has to do. */
        private Optional<Pod> podAt(String address) {
            return ownPods()
                    .filter(pod ->
                            !Cluster.isLocal() || address.equals(pod.getStatus().getPodIP()))
                    .filter(pod -> pod.getStatus().getContainerStatuses().stream()
                            .anyMatch(container -> container.getContainerID() != null))
                    .findFirst();
        }

        private boolean strike(FaultKind kind, Pod pod) {
            String sidecar = pod.getStatus().getInitContainerStatuses().get(0).getContainerID();
            String executor = pod.getStatus().getContainerStatuses().get(0).getContainerID();
            var resource = client.pods()
                    .inNamespace(namespace)
                    .withName(pod.getMetadata().getName());
            return switch (kind) {
                case KILLED_SIDECAR -> onNode(() -> Faults.signal("KILL", List.of(sidecar)));
                case KILLED_EXECUTOR -> onNode(() -> Faults.signal("KILL", List.of(executor)));
                case DELETED_POD -> !resource.delete().isEmpty();
                case FORCE_DELETED_POD -> !resource.withGracePeriod(0).delete().isEmpty();
                case EVICTED_POD -> resource.evict();
                case OOM_KILL ->
                    onNode(() -> Faults.exhaustMemory(sidecar))
                            && Waiting.until(
                                    KUBELET_DELAY,
                                    () -> outOfMemory.contains(pod.getMetadata().getName()));
                case STALL_PAST_LEASE -> freezePastLease(List.of(sidecar, executor));
                default -> throw new IllegalArgumentException(kind + " does not befall a pod");
            };
        }

        private boolean freezePastLease(List<String> containers) {
            if (!onNode(() -> Faults.signal("STOP", containers))) {
                return false;
            }
            Waiting.until(lease.plus(PAST_LEASE), () -> false);
            return onNode(() -> Faults.signal("CONT", containers));
        }

        /** False if it failed, as it does when another fault has ended the container. */
        private boolean onNode(Runnable action) {
            try {
                action.run();
                return true;
            } catch (IllegalStateException e) {
                System.out.println(name + " was not struck: " + e.getMessage());
                return false;
            }
        }

        private boolean delete() {
            return !client.resources(LoadJob.class)
                    .inNamespace(namespace)
                    .withName(name)
                    .delete()
                    .isEmpty();
        }

        private boolean ended() {
            LoadJobStatus status = statuses.get(name);
            return status != null && status.phase().ended();
        }

        @Override
        public LoadJobStatus awaitEnd() {
            if (!Waiting.until(DEADLINE, this::ended)) {
                throw new AssertionError("The job did not end: " + statuses.get(name));
            }
            return requireNonNull(statuses.get(name));
        }

        @Override
        public boolean resumeAfter(LoadJobStatus end) {
            return false;
        }

        @Override
        public List<String> pods() {
            return ownPods().map(pod -> pod.getMetadata().getName()).toList();
        }

        private Stream<Pod> ownPods() {
            return pods.getStore().list().stream()
                    .filter(pod -> name.equals(pod.getMetadata().getLabels().get("longshore.dev/job")));
        }

        @Override
        public void close() {
            delete();
        }
    }
}
