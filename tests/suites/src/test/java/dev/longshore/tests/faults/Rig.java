package dev.longshore.tests.faults;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.longshore.crds.LoadJobSpec;
import dev.longshore.crds.WriteMode;
import dev.longshore.servers.FaultProxy;
import dev.longshore.servers.SentStatement;
import dev.longshore.servers.ServerDatabase;
import dev.longshore.servers.Trap;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one job has to itself: a target database, and a proxy before each server. */
final class Rig implements AutoCloseable {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();
    private static final Duration SESSIONS_END = Duration.ofSeconds(60);
    private static final Duration STEP_REACHED = Duration.ofMinutes(2);

    final ServerDatabase target;
    final FaultProxy toSource;
    final FaultProxy toTarget;

    private final Servers servers;
    private final Driver driver;
    private final String name;

    Rig(Servers servers, Driver driver, String name) {
        this.servers = servers;
        this.driver = driver;
        this.name = name;
        target = servers.whileUp(servers.target::createDatabase);
        toSource = FaultProxy.before(servers.source, driver.proxyAddress());
        toTarget = FaultProxy.before(servers.target, driver.proxyAddress());
    }

    /** The shape of a job. Its tables are cut into splits of a few pages. */
    record Load(List<String> tables, WriteMode mode, int connections, int connectionsPerPod) {}

    /** @param change to the spec, as a tree */
    RunningJob start(ServerDatabase source, Load load, Consumer<ObjectNode> change) {
        var spec = YAML.unmarshal(
                """
                source: {url: "%s", secretRef: {name: source}, maxConnections: %d}
                target: {url: "%s", secretRef: {name: target}, mode: %s}
                tables: [%s]
                split: {bytesPerConnection: 16Ki, minSize: 16Ki, maxSize: 24Ki}
                executor: {connections: %d, resources: {requests: {cpu: 5m, memory: 256Mi}, limits: {memory: 256Mi}}}
                backoffLimit: 30
                """.formatted(
                                toSource.url(source),
                                load.connections(),
                                toTarget.url(target),
                                load.mode(),
                                load.tables().stream()
                                        .map(table -> "{name: " + table + "}")
                                        .collect(Collectors.joining(", ")),
                                load.connectionsPerPod()),
                ObjectNode.class);
        change.accept(spec);
        return driver.start(name, YAML.convertValue(spec, LoadJobSpec.class));
    }

    FaultProxy proxyAt(Step step) {
        return step.side == Step.Side.SOURCE ? toSource : toTarget;
    }

    /** Holds each reader at its first read, so that all have joined the snapshot before any goes on. */
    List<Trap> holdReaders(int readers) {
        return Stream.generate(() -> toSource.arm(Step.READ::isAt, Trap.Action.STALL))
                .limit(readers)
                .toList();
    }

    /** Lets them go once all are there, and returns their addresses. */
    static Set<String> release(List<Trap> readers) {
        Set<String> clients =
                readers.stream().map(trap -> reached(trap).client()).collect(Collectors.toSet());
        readers.forEach(Trap::wake);
        return clients;
    }

    static SentStatement reached(Trap trap) {
        return trap.awaitSprung(STEP_REACHED);
    }

    /** The job's sessions and pods that stay. The proxies are still open, so that they end no session for it. */
    List<String> lingering(RunningJob job) {
        Waiting.until(SESSIONS_END, () -> job.pods().isEmpty() && sessions().isEmpty());
        return Stream.concat(job.pods().stream(), sessions().stream()).toList();
    }

    private List<String> sessions() {
        return servers.whileUp(() -> Stream.concat(
                        servers.product.sessions(servers.source, name, toSource).stream(),
                        servers.product.sessions(servers.target, name, toTarget).stream())
                .toList());
    }

    List<String> targetTables() {
        return servers.whileUp(target::tables);
    }

    @Override
    public void close() {
        toSource.close();
        toTarget.close();
        servers.whileUp(() -> {
            servers.product.drop(target);
            return this;
        });
    }
}
