package dev.longshore.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.crds.WriteMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Runs a range of seeds, several at once, and reports what really struck. */
final class SeededRuns {
    /** From this many runs on, every kind of fault and every step must have been met. */
    private static final int FULL_RUN = 200;

    private static final List<String> OUTCOMES = List.of("Succeeded", "Failed", "Stopped");

    private final Driver driver;
    private final List<Trial.Result> results;
    private final Duration time;

    /** The properties {@code faults.*}, which tests/faults/run sets, override the short run. */
    SeededRuns(Servers servers, Driver driver, int shortRuns, int parallel) {
        this.driver = driver;
        long first = Long.getLong("faults.seed", 1);
        ExecutorService runners = Executors.newFixedThreadPool(Integer.getInteger("faults.parallel", parallel));
        ExecutorService strikers = Executors.newCachedThreadPool();
        long start = System.nanoTime();
        try {
            Duration limit = Duration.ofSeconds(Integer.getInteger("faults.seconds", Integer.MAX_VALUE));
            BooleanSupplier inTime = () -> System.nanoTime() - start < limit.toNanos();
            results = LongStream.range(first, first + Integer.getInteger("faults.runs", shortRuns))
                    .mapToObj(seed -> new Trial(Scenario.of(seed, driver.kinds()), servers, driver, strikers))
                    .map(trial -> CompletableFuture.supplyAsync(
                            () -> Optional.of(trial)
                                    .filter(unused -> inTime.getAsBoolean())
                                    .map(begun -> logged(begun.run())),
                            runners))
                    .toList()
                    .stream()
                    .flatMap(result -> result.join().stream())
                    .toList();
        } finally {
            runners.shutdownNow();
            strikers.shutdownNow();
        }
        time = Duration.ofNanos(System.nanoTime() - start);
    }

    private static Trial.Result logged(Trial.Result result) {
        System.out.println(
                result.problems().isEmpty()
                        ? "ok seed %d: %s after %s"
                                .formatted(result.scenario().seed(), result.outcome(), result.fired())
                        : "FAILED %s%n  fired: %s%n  %s"
                                .formatted(result.scenario(), result.fired(), String.join("\n  ", result.problems())));
        return result;
    }

    void assertEveryPromiseHeld() {
        System.out.println(report());
        assertThat(results.stream()
                        .filter(result -> !result.problems().isEmpty())
                        .map(result -> String.valueOf(result.scenario().seed()))
                        .collect(Collectors.joining(" ")))
                .as("seeds that failed")
                .isEmpty();
        assertThat(results.stream().filter(result -> result.fired().isEmpty()).count())
                .as("runs in which no fault struck")
                .isLessThanOrEqualTo(results.size() / 20);
        if (results.size() >= FULL_RUN) {
            assertThat(fired().map(Fault::kind)).as("kinds that struck").containsAll(driver.kinds());
            assertThat(fired().map(Fault::step)).as("steps that were struck").contains(Step.values());
        }
    }

    private Stream<Fault> fired() {
        return results.stream().flatMap(result -> result.fired().stream());
    }

    private String report() {
        List<String> lines = new ArrayList<>();
        lines.add(line("Faults that struck", Stream.of(Step.values())));
        for (FaultKind kind : driver.kinds()) {
            lines.add(line(
                    kind,
                    Stream.of(Step.values())
                            .map(step -> kind.steps().contains(step)
                                    ? String.valueOf(
                                            fired().filter(fault -> fault.kind() == kind && fault.step() == step)
                                                    .count())
                                    : "")));
        }
        lines.add(line("Jobs", OUTCOMES.stream()));
        for (WriteMode mode : WriteMode.values()) {
            lines.add(line(
                    mode,
                    OUTCOMES.stream()
                            .map(outcome -> results.stream()
                                    .filter(result -> result.scenario().mode() == mode
                                            && result.outcome().equals(outcome))
                                    .count())));
        }
        lines.add("%d runs in %d s; %d of %d faults struck; %d runs met none; %d runs broke a promise."
                .formatted(
                        results.size(),
                        time.toSeconds(),
                        fired().count(),
                        results.stream()
                                .mapToInt(result -> result.scenario().faults().size())
                                .sum(),
                        results.stream()
                                .filter(result -> result.fired().isEmpty())
                                .count(),
                        results.stream()
                                .filter(result -> !result.problems().isEmpty())
                                .count()));
        return String.join("\n", lines);
    }

    private static String line(Object title, Stream<?> cells) {
        return "%-20s".formatted(title) + cells.map("%10s"::formatted).collect(Collectors.joining());
    }
}
