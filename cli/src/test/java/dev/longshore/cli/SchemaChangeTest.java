package dev.longshore.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.longshore.servers.FaultProxy;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A change to the source's table strikes just before one of a run's statements. {@code -Dmoments=N} tries more of them,
 * and {@code -Dseed=N} others.
 */
@Timeout(1800)
class SchemaChangeTest {
    private static final int MOMENTS = Integer.getInteger("moments", 2);
    private static final long SEED = Long.getLong("seed", 1);
    private static final String TABLES = """
            CREATE TABLE plain (id int PRIMARY KEY, a int, b int);
            INSERT INTO plain SELECT n, n % 7, -n FROM generate_series(1, 12000) n;
            DELETE FROM plain WHERE id % 3 = 0;
            CREATE TABLE other AS SELECT id + 50000 AS id, a, b FROM plain WHERE a > 1;
            CREATE TABLE parted (id int, a int, b int) PARTITION BY LIST (a);
            CREATE TABLE part_0 PARTITION OF parted FOR VALUES IN (0, 1, 2);
            CREATE TABLE part_1 PARTITION OF parted FOR VALUES IN (3, 4, 5, 6);
            INSERT INTO parted TABLE plain;
            CREATE TABLE loose AS SELECT id, 7 AS a, b FROM plain""";

    /** How many statements an undisturbed run of each job sends. */
    private static final Map<String, Integer> STATEMENTS = new HashMap<>();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            plain  |                  | TRUNCATE plain; INSERT INTO plain TABLE other
            plain  |                  | VACUUM FULL plain
            plain  |                  | ALTER TABLE plain ADD c int DEFAULT 5
            plain  |                  | ALTER TABLE plain DROP a
            plain  |                  | ALTER TABLE plain ALTER b TYPE text USING concat(0, b)
            plain  |                  | ALTER TABLE plain RENAME a TO c; ALTER TABLE plain RENAME b TO a; ALTER TABLE plain RENAME c TO b
            plain  |                  | ALTER TABLE plain RENAME TO old; ALTER TABLE other RENAME TO plain
            plain  | TableNotFound    | ALTER TABLE plain RENAME TO old
            plain  | PermissionDenied | ALTER TABLE plain ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON plain USING (a = 1)
            parted |                  | TRUNCATE part_1
            parted |                  | ALTER TABLE parted ATTACH PARTITION loose FOR VALUES IN (7)
            parted |                  | ALTER TABLE parted DETACH PARTITION part_1
            parted |                  | ALTER TABLE parted DETACH PARTITION part_1 CONCURRENTLY
            """)
    void givesTheRowsOfOneMomentOrAClearFailure(String table, @Nullable String mayFailWith, String change) {
        Random random = new Random(SEED + change.hashCode());
        for (int trial = 0; trial < MOMENTS; trial++) {
            String split = trial % 4 == 1 ? "split: {}" : Load.IN_SPLITS;
            String spec = "tables: [{name: " + table + "}], " + split;
            int statements = STATEMENTS.computeIfAbsent(spec, unused -> strike(table, spec, "", -1, null));
            strike(table, spec, change, 1 + random.nextInt(statements), mayFailWith);
        }
    }

    /** Returns how many statements the source was sent. */
    private static int strike(String table, String spec, String change, int moment, @Nullable String mayFailWith) {
        PostgresDatabase source =
                PostgresServer.shared(moment % 2 == 0 ? 15 : 18).createDatabase();
        PostgresDatabase target = PostgresServer.shared(18).createDatabase();
        Load.End reader = Load.End.newAccount("reader_", source);
        source.execute(TABLES, "GRANT SELECT ON plain, other, parted TO " + reader.username());
        String before = source.checksum(table);
        AtomicInteger statements = new AtomicInteger();
        AtomicReference<CompletableFuture<Void>> changing =
                new AtomicReference<>(CompletableFuture.completedFuture(null));
        Load.Result result;
        try (FaultProxy proxy = FaultProxy.before(source.server())) {
            proxy.observe(sent -> {
                if (statements.incrementAndGet() == moment) {
                    changing.set(doneOrWaiting(source, change));
                }
            });
            result = new Load(
                            new Load.End(proxy.url(source), reader.username(), reader.password()),
                            Load.End.of(target),
                            spec)
                    .run();
        }
        requireNonNull(changing.get()).join();

        String trial = "before statement %d of %s: %s".formatted(moment, spec, result.status());
        if (result.exitStatus() == 0) {
            assertThat(target.checksum(table))
                    .as(trial)
                    .isIn(before, mayFailWith == null ? source.checksum(table) : before);
        } else {
            assertThat(result.reason()).as(trial).isEqualTo(mayFailWith);
            assertThat(result.status().path("message").asText()).contains(table);
            assertThat(target.tables()).as(trial).isEmpty();
        }
        return statements.get();
    }

    private static CompletableFuture<Void> doneOrWaiting(PostgresDatabase source, String change) {
        CompletableFuture<Void> changed = CompletableFuture.runAsync(() -> source.execute(change), Load::inBackground);
        await().pollInterval(Duration.ofMillis(10))
                .until(() -> changed.isDone()
                        || !source.query(
                                        "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()")
                                .isEmpty());
        return changed;
    }
}
