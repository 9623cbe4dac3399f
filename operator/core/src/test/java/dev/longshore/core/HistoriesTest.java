package dev.longshore.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.longshore.crds.LoadQuotaSpec;
import dev.longshore.crds.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Random histories of crashes, failovers, lost and late heartbeats, and edits. One is replayed by its seed. */
class HistoriesTest {
    private static final int HISTORIES = Integer.getInteger("histories", 10_000);
    private static final List<String> SERVERS = List.of("a.db", "b.db", "c.db");
    private static final List<LoadQuotaSpec> QUOTAS = new ArrayList<>();

    static {
        for (String server : SERVERS) {
            for (int kind = 0; kind < 12; kind++) {
                QUOTAS.add(
                        Specs.quota("{'endpoints': ['%s'], 'maxConnections': %d, 'maxConcurrency': %d, 'suspend': %s}"
                                .formatted(server, 2 + kind % 6, 1 + kind % 5, kind == 11)));
            }
        }
    }

    @Test
    void noQuotaIsExceededNothingIsLoadedTwiceAndEveryJobEnds() {
        IntStream.range(0, HISTORIES).parallel().forEach(seed -> {
            try {
                history(seed, Simulation.PlantedFault.NONE);
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("History " + seed + ": " + e.getMessage(), e);
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void aPlantedFaultIsCaught(Simulation.PlantedFault fault) {
        assertThatThrownBy(() -> IntStream.range(0, 2000).forEach(seed -> history(seed, fault)))
                .hasMessage("A server has connections that the ledger doesn't count");
    }

    private static void history(int seed, Simulation.PlantedFault planted) {
        var world = new Simulation(new Random(seed).nextLong(), planted);
        world.someSourcesAlign = planted == Simulation.PlantedFault.NONE && seed % 2 == 1;
        Random random = world.random;
        SERVERS.forEach(server -> editQuota(world, server, false));
        world.faultRate = List.of(0.0, 0.02, 0.1).get(random.nextInt(3));
        for (int job = 2 + random.nextInt(3); job > 0; job--) {
            newJob(world, random.nextInt(3));
        }
        for (int step = 0; step < 50; step++) {
            if (random.nextInt(6) == 0) {
                misfortune(world);
            }
            world.step();
        }
        world.faultRate = 0;
        SERVERS.forEach(server -> editQuota(world, server, false));
        world.jobs.forEach(job -> job.settings = suspended(job.settings, false));

        // Younger jobs keep coming, so a job that could be passed over for ever would be.
        List<Simulation.StoredJob> first = List.copyOf(world.jobs);
        world.runUntil("ended", Duration.ofMinutes(5), () -> {
            if (seed % 4 == 0 && world.jobs.stream().filter(job -> !job.over()).count() < first.size() + 3) {
                newJob(world, 0);
            }
            return first.stream().allMatch(Simulation.StoredJob::over);
        });
        first.forEach(HistoriesTest::checkEnd);
    }

    private static void checkEnd(Simulation.StoredJob job) {
        SimulatedDatabases databases = job.databases;
        assertThat(databases.clean()).as("nothing is left in the target").isTrue();
        if (!job.deleted) {
            assertThat(job.status.phase())
                    .as(job.status.message())
                    .isEqualTo(databases.unloadable.isEmpty() ? Phase.Succeeded : Phase.Failed);
            assertThat(databases.timesPublished).hasSize(databases.tableBytes.size() - databases.unloadable.size());
            assertThat(job.status.tableCounts().succeeded()).isEqualTo(databases.timesPublished.size());
        }
    }

    private static void misfortune(Simulation world) {
        Random random = world.random;
        Duration aWhile = Duration.ofMillis(250 + random.nextInt(7000));
        Instant until = world.clock.instant().plus(aWhile);
        Simulation.StoredJob job = world.jobs.get(random.nextInt(world.jobs.size()));
        Optional<SimulatedPod> pod = world.pods.isEmpty()
                ? Optional.empty()
                : Optional.of(world.pods.get(random.nextInt(world.pods.size())));
        switch (random.nextInt(10)) {
            case 0, 1 -> world.killLeader(aWhile.dividedBy(2));
            case 2 -> pod.ifPresent(world::crash);
            case 3 -> pod.ifPresent(world::forceDelete);
            case 4 -> pod.ifPresent(victim -> victim.frozenUntil = until);
            case 5 -> pod.ifPresent(victim -> victim.cutOffUntil = until);
            case 6 -> editQuota(world, SERVERS.get(random.nextInt(SERVERS.size())), true);
            case 7 ->
                job.settings = suspended(job.settings, !job.settings.limits().suspend());
            case 8 -> job.deleted |= random.nextBoolean();
            default -> newJob(world, random.nextInt(3));
        }
    }

    private static void editQuota(Simulation world, String server, boolean maySuspend) {
        world.setQuota(server, QUOTAS.get(SERVERS.indexOf(server) * 12 + world.random.nextInt(maySuspend ? 12 : 11)));
    }

    private static void newJob(Simulation world, int priority) {
        Random random = world.random;
        String source = SERVERS.get(random.nextInt(SERVERS.size()));
        String target = SERVERS.get(random.nextInt(SERVERS.size()));
        Map<String, Long> tables = new TreeMap<>();
        for (int table = 1 + random.nextInt(3); table > 0; table--) {
            tables.put("t" + table, (random.nextBoolean() ? 1 : 100 + random.nextInt(200)) * SimulatedDatabases.MIB);
        }
        String more =
                "'priority': %d, 'backoffLimit': 1000, 'split': {'bytesPerConnection': '64Mi'}, 'executor': {'connections': %d}"
                        .formatted(priority, 1 + random.nextInt(3));
        var job = world.apply(
                Specs.job("n" + random.nextInt(3), "j" + world.jobs.size(), source, target, more),
                source,
                target,
                tables);
        job.databases.aligns = world.someSourcesAlign && random.nextBoolean();
        if (random.nextInt(10) == 0) {
            job.databases.unloadable.add("t1");
        }
    }

    static JobSettings suspended(JobSettings job, boolean suspend) {
        JobSettings.Limits limits = job.limits();
        return job.withLimits(new JobSettings.Limits(
                limits.maxConnections(),
                limits.maxConcurrency(),
                limits.priority(),
                suspend,
                limits.backoffLimit(),
                limits.activeDeadline()));
    }
}
