package dev.longshore.core;

import static dev.longshore.core.SimulatedDatabases.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.crds.Phase;
import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Outcome;
import dev.longshore.protocol.PodLayout;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Receipt;
import dev.longshore.protocol.Reply;
import dev.longshore.protocol.Report;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.Staging;
import dev.longshore.protocol.Task;
import dev.longshore.protocol.Wire;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Takes one 10 TB table through the real coordinator on 200 connections, by a fake clock. The databases' rates are
 * assumed, and are system properties in MiB/s. CPU time and sizes are measured. No timeout is applied to the publish.
 */
class LargeJobBenchmark {
    private static final long TABLE_BYTES = 10_000_000_000_000L;
    private static final int CONNECTIONS = 200;
    private static final long LOAD_RATE = MIB * Long.getLong("loadRate", 40);
    private static final long KEY_RATE = MIB * Long.getLong("keyRate", 300);
    private static final long INSERT_RATE = MIB * Long.getLong("insertRate", 50);
    private static final long COUNT_RATE = MIB * Long.getLong("countRate", 1024);
    private static final Duration POD_START = Duration.ofSeconds(3);
    private static final long PAGE_BYTES = 8192;
    private static final Duration FINE_STEP = Duration.ofMillis(50);

    // The controller's own pace.
    private static final Duration IDLE_PASS = Duration.ofMillis(250);
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(2);

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private enum Stage {
        STARTING,
        LOADING,
        PUBLISHING,
        ENDING
    }

    private static final class Cost {
        long millis;
        long heartbeats;
        long writes;
        long cpuNanos;
    }

    /** A pod's last heartbeat, which decides when it sends the next. */
    private record Beat(List<Long> lanes, Instant next) {}

    private final Simulation world = new Simulation(1, Simulation.PlantedFault.NONE);
    private final TestClock clock = world.clock;
    private final Coordinator coordinator = new Coordinator(Simulation.TERMS, CONNECTIONS, clock);
    private final Simulation.StoredJob job = world.apply(
            Specs.settings(
                    "n",
                    "large",
                    "{'source': {'url': 'jdbc:postgresql://a.x/a', 'maxConnections': " + CONNECTIONS
                            + "}, 'target': {'url': 'jdbc:postgresql://b.x/b'}}"),
            "a.x",
            "b.x",
            Map.of("events", TABLE_BYTES));
    private final Map<SimulatedPod, Beat> beats = new HashMap<>();
    private final Map<Stage, Cost> costs = new EnumMap<>(Stage.class);
    private final List<Receipt> receipts = new ArrayList<>();
    private Stage stage = Stage.STARTING;
    private Cut cut = Cut.whole(TABLE_BYTES);
    private Instant nextPass = Instant.MIN;
    private Instant nextWrite = Instant.MIN;
    private long busyMillis;
    private int mostPods;
    private int largestReport;
    private int largestReply;

    @Test
    void tenTerabytes() {
        coordinator.add(job.uid, job.createdAt, job.settings, Optional.empty(), Optional.empty());
        Instant deadline = clock.instant().plus(timeFor(TABLE_BYTES, LOAD_RATE)).plus(publishTime(KEY_RATE));
        while (!job.over() && clock.instant().isBefore(deadline)) {
            step();
        }
        assertThat(job.status.phase()).as(job.status.message()).isEqualTo(Phase.Succeeded);
        assertThat(job.databases.epochsStaged).isOne();
        report();
    }

    private void step() {
        Duration step = stage == Stage.PUBLISHING ? IDLE_PASS : FINE_STEP;
        clock.advance(step);
        cost().millis += step.toMillis();
        Instant now = clock.instant();
        for (SimulatedPod pod : List.copyOf(world.pods)) {
            pod.work(now);
            Beat last = beats.get(pod);
            if (last == null
                    ? !now.isBefore(pod.frozenUntil)
                    : !now.isBefore(last.next()) || !last.lanes().equals(laneStates(pod))) {
                heartbeat(pod, now);
            }
        }
        boolean news = false;
        if (coordinator.stirred() || !now.isBefore(nextPass)) {
            news = !timed(coordinator::pass).jobs().isEmpty();
            nextPass = now.plus(IDLE_PASS);
        }
        if (news || !now.isBefore(nextWrite)) {
            write(now);
        }
    }

    private static List<Long> laneStates(SimulatedPod pod) {
        List<Long> states = new ArrayList<>();
        pod.lanes.values().forEach(lane -> {
            states.add(lane.epoch);
            states.add(lane.outcome.isPresent() ? -lane.taskId : lane.taskId);
        });
        return states;
    }

    private void write(Instant now) {
        JobUpdate update = timed(() -> coordinator.update(job.uid)).orElseThrow();
        if (update.urgent() || !now.isBefore(nextWrite)) {
            cost().writes += update.status().equals(job.status) ? 0 : 1;
            job.status = update.status();
            coordinator.stored(job.uid, job.status);
            nextWrite = now.plus(PROGRESS_INTERVAL);
        }
        List.copyOf(world.pods).stream()
                .filter(pod -> !update.podsToKeep().contains(pod.name))
                .forEach(this::end);
        update.podsToCreate().stream()
                .sorted()
                .filter(job.podsCreated::add)
                .forEach(name -> world.pods.add(new SimulatedPod(name, job, world, now.plus(POD_START))));
        mostPods = Math.max(mostPods, world.pods.size());
    }

    private void end(SimulatedPod pod) {
        world.pods.remove(pod);
        coordinator.podEnded(
                job.uid,
                pod.name,
                SimulatedDatabases.failure(Reason.EXECUTOR_LOST).failure());
    }

    private void heartbeat(SimulatedPod pod, Instant now) {
        pod.lanes.values().forEach(lane -> lane.outcome = lane.outcome.map(this::observe));
        Report bare = pod.report();
        var report = new Report(
                bare.sequence(),
                bare.knowsJob(),
                bare.lanes().stream()
                        .map(lane -> withProgress(lane, pod.lanes.get(lane.id()), now))
                        .toList());
        if (report.lanes().stream().anyMatch(lane -> lane.outcome().isPresent())) {
            largestReport = Math.max(largestReport, Wire.encode(report).length);
        }
        List<Long> reported = laneStates(pod);
        cost().heartbeats++;
        timed(() -> coordinator.heartbeat(job.uid, pod.name, report))
                .ifPresentOrElse(
                        reply -> {
                            beats.put(pod, new Beat(reported, now.plusMillis(reply.nextReportMillis())));
                            obey(pod, reply, now);
                        },
                        () -> end(pod));
    }

    /** Notes what has been done, and gives a cut the page numbers that a real one has. */
    private Outcome observe(Outcome outcome) {
        if (outcome instanceof Outcome.Opened opened) {
            Cut plain = opened.tables().get(0).cut();
            long pages = TABLE_BYTES / PAGE_BYTES / plain.slices();
            cut = new Cut(
                    plain.method(),
                    "",
                    false,
                    IntStream.range(1, plain.slices())
                            .mapToObj(slice -> String.valueOf(slice * pages))
                            .toList(),
                    plain.estimatedBytes());
            return new Outcome.Opened(List.of(new Staging(cut, List.of())));
        }
        if (outcome instanceof Outcome.Published) {
            stage = Stage.ENDING;
        }
        return outcome;
    }

    private Report.Lane withProgress(Report.Lane lane, SimulatedPod.Connection connection, Instant now) {
        if (!(connection.task instanceof Task.Load load)) {
            return lane;
        }
        long left = Math.max(0, Duration.between(now, connection.doneAt).toMillis()) * LOAD_RATE / 1000;
        return new Report.Lane(
                lane.id(),
                lane.epoch(),
                lane.token(),
                lane.taskId(),
                lane.running(),
                0,
                bytesOf(load.split()) - left,
                lane.outcome());
    }

    private void obey(SimulatedPod pod, Reply reply, Instant now) {
        pod.apply(reply, now);
        for (Reply.Order order : reply.lanes()) {
            Task task = order.task().orElse(null);
            if (task != null) {
                largestReply = Math.max(largestReply, Wire.encode(reply).length);
            }
            if (task instanceof Task.Load load) {
                stage = Stage.LOADING;
                long bytes = bytesOf(load.split());
                Duration time = timeFor(bytes, LOAD_RATE);
                pod.lanes.get(order.lane()).doneAt = now.plus(time);
                busyMillis += time.toMillis();
                receipts.add(new Receipt(load.split().firstSlice(), load.split().endSlice(), bytes / 100, bytes));
            } else if (task instanceof Task.Publish) {
                stage = Stage.PUBLISHING;
                pod.lanes.get(order.lane()).doneAt = now.plus(publishTime(KEY_RATE));
            }
        }
    }

    private long bytesOf(Split split) {
        return (split.endSlice() - split.firstSlice()) * cut.estimatedBytes().get(0);
    }

    private static Duration publishTime(long rate) {
        return timeFor(TABLE_BYTES, COUNT_RATE).plus(timeFor(TABLE_BYTES, rate));
    }

    private static Duration timeFor(long bytes, long bytesPerSecond) {
        return Duration.ofMillis(bytes * 1000 / bytesPerSecond);
    }

    private Cost cost() {
        return costs.computeIfAbsent(stage, unused -> new Cost());
    }

    private <T> T timed(Supplier<T> call) {
        long start = THREADS.getCurrentThreadCpuTime();
        T result = call.get();
        cost().cpuNanos += THREADS.getCurrentThreadCpuTime() - start;
        return result;
    }

    private void report() {
        print(
                "%d splits of %d slices (at most %d splits), on %d pods; connections %.1f%% busy while loading",
                job.databases.splitsCommitted,
                cut.slices(),
                Sizing.MAX_SPLITS,
                mostPods,
                100.0 * busyMillis / CONNECTIONS / costs.get(Stage.LOADING).millis);
        costs.forEach((name, cost) -> print(
                "%-10s %8.1f s; each second %.1f heartbeats, %.2f status writes, %.2f ms of the coordinator's CPU",
                name,
                cost.millis / 1e3,
                cost.heartbeats * 1e3 / cost.millis,
                cost.writes * 1e3 / cost.millis,
                cost.cpuNanos / 1e3 / cost.millis));
        print(
                "Bytes: largest report %d, largest reply %d, stored cut %d, cut with every receipt (for a new leader) %d; a message may have %d",
                largestReport,
                largestReply,
                Wire.encode(cut).length,
                Wire.encode(new Outcome.Opened(List.of(new Staging(cut, receipts)))).length,
                PodLayout.MAX_MESSAGE_BYTES);
        int timeout = job.settings.definition(Duration.ZERO).timeouts().publishSeconds();
        Map<String, Long> rates = Map.of(
                "Counting staged rows", COUNT_RATE, "Building the key", KEY_RATE, "INSERT ... SELECT", INSERT_RATE);
        new TreeMap<>(rates)
                .forEach((statement, rate) -> print(
                        "%s takes %d s by its rate; publishTimeoutSeconds, %d, is enough for %.1f TB",
                        statement, TABLE_BYTES / rate, timeout, timeout * rate / 1e12));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void print(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }
}
