package dev.longshore.sidecar;

import static org.awaitility.Awaitility.await;

import dev.longshore.protocol.Endpoint;
import dev.longshore.protocol.Failure;
import dev.longshore.protocol.JobDefinition;
import dev.longshore.protocol.Mapping;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Outcome;
import dev.longshore.protocol.Reply;
import dev.longshore.protocol.Report;
import dev.longshore.protocol.Snapshot;
import dev.longshore.protocol.TableRef;
import dev.longshore.protocol.TableRule;
import dev.longshore.protocol.Task;
import dev.longshore.protocol.Timeouts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** Plays the operator for one sidecar over a {@link MemoryPlugin}, with logins in a folder. */
final class ScriptedOperator implements AutoCloseable {
    static final String PASSWORD = "hunter2-hunter2";
    static final JobDefinition JOB = new JobDefinition(
            "0123456789ab",
            "longshore/test/job",
            new Endpoint(
                    "source",
                    "memory:",
                    "",
                    Optional.of(new Endpoint.Login("reader", "username", "password")),
                    Map.of()),
            new Endpoint("target", "memory:", "", Optional.empty(), Map.of()),
            List.of(new TableRule("", "*", List.of(), "", Mode.CREATE)),
            60_000,
            Timeouts.NONE,
            Mapping.NONE,
            Map.of(),
            false);

    final MemoryPlugin plugin = new MemoryPlugin();
    final Map<Long, Reply.Order> orders = new TreeMap<>();
    final Sidecar sidecar;
    final Path secret;
    long leaseMillis = 60_000;
    long bytesPerSecond;
    private long lastTaskId;

    ScriptedOperator(Path secrets) throws IOException {
        secret = Files.createDirectories(secrets.resolve("reader"));
        Files.writeString(secret.resolve("username"), "reader");
        Files.writeString(secret.resolve("password"), PASSWORD);
        sidecar = new Sidecar(List.of(plugin), new MountedSecrets(secrets), Duration.ofMillis(50));
    }

    static TableRef table(String name) {
        return new TableRef(name, name, 0);
    }

    static Optional<Snapshot> first(long epoch) {
        return Optional.of(new Snapshot(epoch, true, List.of()));
    }

    Reply reply() {
        return new Reply(1, Optional.of(JOB), List.copyOf(orders.values()), leaseMillis, 10, bytesPerSecond);
    }

    long order(long lane, long keepEpoch, Task task) {
        orders.put(lane, new Reply.Order(lane, keepEpoch, ++lastTaskId, Optional.of(task)));
        return lastTaskId;
    }

    Outcome run(long lane, long keepEpoch, Task task) {
        long id = order(lane, keepEpoch, task);
        return untilLane(lane, state -> state.taskId() == id && !state.running())
                .outcome()
                .orElseThrow();
    }

    Failure fail(long lane, long keepEpoch, Task task) {
        return ((Outcome.Failed) run(lane, keepEpoch, task)).failure();
    }

    Report.Lane untilLane(long lane, Predicate<Report.Lane> condition) {
        Function<Report, Optional<Report.Lane>> find = report -> report.lanes().stream()
                .filter(state -> state.id() == lane && condition.test(state))
                .findFirst();
        return find.apply(until(report -> find.apply(report).isPresent())).orElseThrow();
    }

    Report until(Predicate<Report> condition) {
        return await().pollInterval(Duration.ofMillis(1)).until(this::heartbeat, condition);
    }

    Report heartbeat() throws InterruptedException {
        Report report = sidecar.nextReport();
        sidecar.apply(reply());
        return report;
    }

    @Override
    public void close() {
        sidecar.close();
    }
}
