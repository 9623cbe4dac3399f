package dev.longshore.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.crds.Phase;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Times whole passes of the coordinator over 10,000 jobs under 1,000 quotas, and fails above the goal. */
class AdmissionBenchmark {
    private static final int GOAL_MILLIS = 50;

    @Test
    void pass() {
        var random = new Random(1);
        var clock = new TestClock();
        var coordinator = new Coordinator(Simulation.TERMS, 10, clock);
        for (int quota = 0; quota < 1000; quota++) {
            coordinator.putQuota(
                    "q" + quota,
                    Specs.quota("{'endpoints': ['db%d.x:5432'], 'maxConnections': %d, 'maxConcurrency': 8}"
                            .formatted(quota, 1 + random.nextInt(4))));
        }
        for (int job = 0; job < 12_000; job++) {
            int source = random.nextInt(1000);
            JobSettings settings = Specs.job(
                    "n" + random.nextInt(50),
                    "j" + job,
                    "db" + source + ".x",
                    "db" + (source + 1 + random.nextInt(999)) % 1000 + ".x",
                    "'priority': " + random.nextInt(3));
            coordinator.add("j" + job, clock.instant(), settings, Optional.empty(), Optional.empty());
        }
        double[] millis = new double[300];
        for (int pass = 0; pass < millis.length; pass++) {
            long start = System.nanoTime();
            coordinator.pass();
            millis[pass] = (System.nanoTime() - start) / 1e6;
        }
        long queued = IntStream.range(0, 12_000)
                .filter(job ->
                        coordinator.update("j" + job).orElseThrow().status().phase() == Phase.Queued)
                .count();
        double[] warm = Arrays.stream(millis, 100, millis.length).sorted().toArray();
        System.out.printf(
                Locale.ROOT,
                "%d of 12000 jobs queued under 1000 quotas: a pass takes %.1f ms (median), %.1f ms (99th percentile); the first, which matches jobs to quotas, %.0f ms%n",
                queued,
                warm[warm.length / 2],
                warm[warm.length * 99 / 100],
                millis[0]);
        assertThat(queued).isGreaterThanOrEqualTo(10_000);
        assertThat(warm[warm.length / 2]).isLessThan(GOAL_MILLIS);
    }
}
