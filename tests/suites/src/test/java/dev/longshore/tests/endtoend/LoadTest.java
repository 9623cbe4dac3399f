package dev.longshore.tests.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.tests.cluster.Cluster;
import dev.longshore.tests.cluster.ClusterSuite;
import dev.longshore.tests.cluster.Job;
import dev.longshore.tests.cluster.Namespace;
import dev.longshore.tests.cluster.Pgbench;
import dev.longshore.tests.cluster.SlowTarget;
import dev.longshore.tests.cluster.Watch;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ClusterSuite
class LoadTest {
    private static final String OVER_SEVERAL_PODS = """
            split: {bytesPerConnection: 32Mi}
            executor: {connections: 2}
            """;

    @ParameterizedTest(name = "from {0} to {1}")
    @CsvSource({"15, 18", "18, 15"})
    void smallestManifestCopiesADatabase(int from, int to, Namespace namespace) {
        Pgbench source = Pgbench.on(from);
        PostgresDatabase target = Cluster.postgres(to).createDatabase();

        Job job = namespace.submit("shop", source.database(), target, "");
        JsonNode status = job.awaitComplete();

        namespace.kubectl("wait", "--for=condition=Complete", "lj/shop");
        source.assertCopiedTo(target);
        assertThat(target.tables()).isEqualTo(Pgbench.TABLES);
        assertThat(target.queryLong(
                        "SELECT count(*) FROM pg_constraint WHERE contype = 'p' AND conname LIKE 'pgbench%'"))
                .isEqualTo(3);
        assertThat(status.path("phase").asText()).isEqualTo("Succeeded");
        assertThat(List.of("Admitted", "Planned")).allMatch(condition -> Job.holds(status, condition));
        assertThat(status.at("/progress/percent").asInt()).isEqualTo(100);
        assertThat(status.at("/progress/rows").asLong()).isEqualTo(Pgbench.ROWS);
        assertThat(status.at("/tableCounts/succeeded").asInt()).isEqualTo(4);
        assertThat(status.path("tables").findValuesAsText("name")).containsExactlyInAnyOrderElementsOf(Pgbench.TABLES);
        Job.eventually("an event for each phase")
                .untilAsserted(() ->
                        assertThat(job.events()).contains("Normal Planning", "Normal Running", "Normal Succeeded"));
        job.awaitNoLivePods();
    }

    @Test
    void severalPodsShareTheBigTableWhileTheWatchAdvances(Namespace namespace) {
        Pgbench source = Pgbench.on(18);
        SlowTarget target = SlowTarget.create(Cluster.postgres(15), Duration.ofMillis(300));

        try (Watch watch = namespace.watch("lj")) {
            Job job = namespace.submit("shared", source.database(), target.database(), OVER_SEVERAL_PODS);
            job.awaitStatus("has several pods", unused -> job.livePods().size() > 1);
            assertThat(job.livePods()).allSatisfy(LoadTest::assertOnlyTheSidecarHoldsCredentials);
            job.awaitComplete();

            assertThat(watch.lines().get(0).split(" +"))
                    .containsExactly("NAME", "PHASE", "PERCENT", "ROWS", "ROWS/S", "CONNECTIONS", "ETA", "AGE");
            List<Integer> percents = watch.lines().stream()
                    .map(line -> line.split(" +"))
                    .filter(columns -> columns[1].equals("Running"))
                    .map(columns -> Integer.valueOf(columns[2]))
                    .toList();
            assertThat(percents).isSorted();
            assertThat(percents.stream().distinct().filter(percent -> percent > 0 && percent < 100))
                    .hasSizeGreaterThanOrEqualTo(3);
        }
        source.assertCopiedTo(target.database());
        if (Cluster.isLocal()) {
            assertThat(target.writers()).isGreaterThan(1);
        }
    }

    private static void assertOnlyTheSidecarHoldsCredentials(JsonNode pod) {
        JsonNode spec = pod.path("spec");
        assertThat(spec.at("/containers/0/name").asText()).isEqualTo("executor");
        assertThat(spec.at("/initContainers/0/name").asText()).isEqualTo("plugin");
        assertThat(spec.at("/initContainers/0/restartPolicy").asText()).isEqualTo("Always");
        assertThat(spec.at("/containers/0/volumeMounts").findValuesAsText("mountPath"))
                .noneMatch(path -> path.contains("secrets"));
        assertThat(spec.findValuesAsText("readOnlyRootFilesystem")).containsExactly("true", "true");
    }

    @Test
    void deletingARunningJobEndsItsPodsAndDropsItsStaging(Namespace namespace) {
        PostgresDatabase source = Pgbench.on(15).database();
        PostgresDatabase target =
                SlowTarget.create(Cluster.postgres(18), Duration.ofSeconds(1)).database();
        List<String> before = target.tables();
        Job job = namespace.submit("doomed", source, target, OVER_SEVERAL_PODS + "tables: [{name: pgbench_accounts}]");
        job.awaitStatus(
                "moves rows with several pods",
                status -> status.at("/progress/rows").asLong() > 0
                        && job.livePods().size() > 1);
        assertThat(target.tables()).anyMatch(table -> table.startsWith("_longshore"));

        namespace.kubectl("delete", "lj", "doomed", "--timeout=2m");

        assertThat(target.tables()).isEqualTo(before);
        job.awaitNoLivePods();
        String sessions = "SELECT pid FROM pg_stat_activity WHERE application_name = 'longshore/%s/doomed'"
                .formatted(namespace.name());
        Job.eventually("its sessions end")
                .until(() -> source.query(sessions).isEmpty()
                        && target.query(sessions).isEmpty());
    }

    @Test
    void createRefusesATableWithRowsAndAppendAddsToIt(Namespace namespace) {
        PostgresDatabase source = Cluster.postgres(15).createDatabase();
        PostgresDatabase target = Cluster.postgres(18).createDatabase();
        source.execute("CREATE TABLE orders (id int PRIMARY KEY)", "INSERT INTO orders VALUES (2), (3)");
        target.execute("CREATE TABLE orders (id int PRIMARY KEY)", "INSERT INTO orders VALUES (1)");

        JsonNode refused = namespace.submit("create", source, target, "").awaitFailed();
        assertThat(refused.path("message").asText()).contains("orders", "Append");
        assertThat(target.query("SELECT id FROM orders")).containsExactly("1");

        namespace
                .submit("append", source, target, "tables: [{name: orders, mode: Append}]")
                .awaitComplete();
        assertThat(target.query("SELECT id FROM orders ORDER BY id")).containsExactly("1", "2", "3");
        assertThat(target.tables()).containsExactly("orders");
    }
}
