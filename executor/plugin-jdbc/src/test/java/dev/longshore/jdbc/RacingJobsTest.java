package dev.longshore.jdbc;

import static dev.longshore.jdbc.Job.replace;
import static dev.longshore.jdbc.Job.upsert;
import static dev.longshore.jdbc.Loads.METER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.longshore.jdbc.Job.Load;
import dev.longshore.jdbc.TestDatabase.Engine;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Meter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Two jobs on one table end as if one had run after the other, and a reader sees one job's rows at a time. */
final class RacingJobsTest {
    private static final String TABLE = "CREATE TABLE t (id INTEGER PRIMARY KEY, job VARCHAR(9))";

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @TempDir
    Path folder;

    @AfterEach
    void endThreads() {
        threads.shutdownNow();
    }

    /** What a job's mode makes of a table. One partition holds the ids below 10. */
    private record Table(boolean exists, boolean partitioned, Map<Integer, String> rows) {
        Optional<Table> after(Mode mode, Map<Integer, String> incoming) {
            Map<Integer, String> next = new TreeMap<>(rows);
            next.keySet().removeIf(id -> mode == Mode.REPLACE || (mode == Mode.REPLACE_PARTITIONS && id < 10));
            boolean refused = (mode == Mode.CREATE && !rows.isEmpty())
                    || (mode == Mode.REPLACE_PARTITIONS && exists && !partitioned)
                    || (mode == Mode.APPEND && !Collections.disjoint(next.keySet(), incoming.keySet()));
            next.putAll(incoming);
            return refused ? Optional.empty() : Optional.of(new Table(true, partitioned, next));
        }

        List<String> text() {
            return new TreeMap<>(rows)
                    .entrySet().stream()
                            .map(row -> row.getKey() + "|" + row.getValue())
                            .toList();
        }
    }

    private record Racer(TestDatabase from, String owner, Mode mode, Map<Integer, String> rows) {}

    private TestDatabase source(Map<Integer, String> rows) {
        TestDatabase source = Engine.H2.create(folder).execute(TABLE);
        rows.forEach((id, job) -> source.execute("INSERT INTO t VALUES (" + id + ", '" + job + "')"));
        return source;
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES_18", "H2", "SQLITE"})
    void everyPairOfModesEndsAsOneOfItsTwoOrders(Engine engine) throws Exception {
        Map<Integer, String> firstRows = Map.of(1, "a", 2, "a");
        Map<Integer, String> secondRows = Map.of(2, "b", 3, "b");
        TestDatabase first = source(firstRows);
        TestDatabase second = source(secondRows);
        TestDatabase to = engine.create(folder).execute("SELECT 1");
        boolean partitioned = engine == Engine.POSTGRES_18;
        int round = 0;
        for (Table start :
                List.of(new Table(false, false, Map.of()), new Table(true, partitioned, Map.of(4, "old", 11, "old")))) {
            for (Mode one : Mode.values()) {
                for (Mode other : Mode.values()) {
                    reset(to, start);
                    race(
                            to,
                            start,
                            round++,
                            new Racer(first, "aaaaaaaaaaaa", one, firstRows),
                            new Racer(second, "bbbbbbbbbbbb", other, secondRows));
                }
            }
        }
    }

    private static Loads.Route route(int turn) {
        return turn % 2 == 0 ? Loads.Route.STAGED : Loads.Route.WHOLE;
    }

    private static void reset(TestDatabase to, Table start) {
        to.execute("DROP TABLE IF EXISTS t");
        if (start.partitioned()) {
            to.execute(
                    TABLE + " PARTITION BY RANGE (id)",
                    "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)",
                    "CREATE TABLE high PARTITION OF t DEFAULT");
        } else if (start.exists()) {
            to.execute(TABLE);
        }
        start.rows().forEach((id, job) -> to.execute("INSERT INTO t VALUES (" + id + ", '" + job + "')"));
    }

    private void race(TestDatabase to, Table start, int round, Racer one, Racer other) throws Exception {
        CountDownLatch ready = new CountDownLatch(2);
        Future<Boolean> oneDone = threads.submit(() -> succeeds(one, to, route(round), ready));
        Future<Boolean> otherDone = threads.submit(() -> succeeds(other, to, route(round / 2), ready));
        Map<Racer, Boolean> outcomes =
                Map.of(one, oneDone.get(1, TimeUnit.MINUTES), other, otherDone.get(1, TimeUnit.MINUTES));

        List<List<Object>> possible = new ArrayList<>();
        for (List<Racer> order : List.of(List.of(one, other), List.of(other, one))) {
            Table table = start;
            Map<Racer, Boolean> succeeded = new HashMap<>();
            for (Racer racer : order) {
                Optional<Table> next = table.after(racer.mode(), racer.rows());
                succeeded.put(racer, next.isPresent());
                table = next.orElse(table);
            }
            possible.add(List.of(succeeded, table.text()));
        }
        assertThat(possible).contains(List.of(outcomes, to.query("SELECT * FROM t ORDER BY id")));
        assertThat(to.tables()).noneMatch(name -> name.startsWith("_longshore"));
    }

    private static boolean succeeds(Racer racer, TestDatabase to, Loads.Route route, CountDownLatch ready) {
        Runnable together = () -> {
            ready.countDown();
            awaitLatch(ready);
        };
        for (int attempt = 0; ; attempt++) {
            try {
                new Job(racer.from(), to, route, racer.owner()).load(together, METER, new Load("t", racer.mode()));
                return true;
            } catch (LoadException e) {
                Reason reason = e.failure().reason();
                if (Set.of(Reason.TARGET_NOT_EMPTY, Reason.SCHEMA_MISMATCH, Reason.CONSTRAINT_VIOLATED)
                        .contains(reason)) {
                    ready.countDown();
                    return false;
                }
                if (attempt == 20 || !reason.recovery().name().startsWith("RE")) {
                    throw e;
                }
            }
        }
    }

    private static void awaitLatch(CountDownLatch latch) {
        try {
            assertThat(latch.await(1, TimeUnit.MINUTES)).isTrue();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Meter checking(Runnable atEachLeaseCheck) {
        return new Loads.CountingMeter() {
            @Override
            public void checkLease() {
                atEachLeaseCheck.run();
            }
        };
    }

    @Test
    void aPublishWaitsOutAnotherThatTakesLongerThanALockTimeout() throws Exception {
        TestDatabase to = Engine.POSTGRES_18.create(folder).execute(TABLE);
        CountDownLatch aboutToCommit = new CountDownLatch(1);
        CountDownLatch timedOut = new CountDownLatch(2);
        Meter slow = checking(() -> {
            aboutToCommit.countDown();
            awaitLatch(timedOut);
        });
        Future<?> first =
                threads.submit(() -> new Job(source(Map.of(1, "a", 2, "a")), to, Loads.Route.WHOLE, "aaaaaaaaaaaa")
                        .load(() -> {}, slow, replace("t")));
        awaitLatch(aboutToCommit);

        // It checks its lease before it first waits, and again after each timeout.
        new Job(source(Map.of(2, "b")), to, Loads.Route.STAGED, "bbbbbbbbbbbb")
                .load(() -> {}, checking(timedOut::countDown), upsert("t"));

        first.get(1, TimeUnit.MINUTES);
        assertThat(to.query("SELECT * FROM t ORDER BY id")).containsExactly("1|a", "2|b");
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES_15, false", "POSTGRES_18, true", "H2, false", "SQLITE, true"})
    void aReaderSeesOnlyTheOldRowsOrTheNew(Engine engine, boolean inPlace) throws Exception {
        TestDatabase few = source(Map.of()).execute("INSERT INTO t SELECT \"X\", 'few' FROM SYSTEM_RANGE(1, 300)");
        TestDatabase many = source(Map.of()).execute("INSERT INTO t SELECT \"X\", 'many' FROM SYSTEM_RANGE(1, 500)");
        TestDatabase to = engine.create(folder);
        if (engine == Engine.SQLITE) {
            to.execute("PRAGMA journal_mode = WAL");
        }
        new Job(few, to, Loads.Route.WHOLE).run(replace("t"));
        if (inPlace) {
            to.execute("CREATE TABLE child (id INTEGER REFERENCES t)", "INSERT INTO child VALUES (1)");
        }
        AtomicBoolean done = new AtomicBoolean();
        List<Set<String>> seen = List.of(ConcurrentHashMap.newKeySet(), ConcurrentHashMap.newKeySet());
        List<Future<?>> readers = List.of(
                threads.submit(() -> poll(to, Connection.TRANSACTION_READ_COMMITTED, done, seen.get(0))),
                threads.submit(() -> poll(to, Connection.TRANSACTION_REPEATABLE_READ, done, seen.get(1))));
        try {
            await().until(() -> seen.stream().noneMatch(Set::isEmpty));
            for (int round = 0; round < 5; round++) {
                new Job(round % 2 == 0 ? many : few, to, route(round / 2)).run(replace("t"));
            }
            await().until(() -> seen.stream().allMatch(states -> states.size() > 1));
        } finally {
            done.set(true);
        }
        for (Future<?> reader : readers) {
            reader.get(1, TimeUnit.MINUTES);
        }
        assertThat(seen)
                .allSatisfy(states -> assertThat(states).containsExactlyInAnyOrder("300 few few", "500 many many"));
    }

    private static boolean poll(TestDatabase database, int isolation, AtomicBoolean done, Set<String> seen)
            throws SQLException {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            connection.setTransactionIsolation(isolation);
            connection.setAutoCommit(false);
            while (!done.get()) {
                // The snapshot is older than the first look at the table, which is what TRUNCATE and renames get wrong.
                statement.executeQuery("SELECT 1").close();
                String state = state(statement);
                seen.add(state);
                if (isolation == Connection.TRANSACTION_REPEATABLE_READ) {
                    assertThat(state(statement)).isEqualTo(state);
                }
                connection.commit();
            }
            return true;
        }
    }

    private static String state(Statement statement) throws SQLException {
        try (ResultSet row = statement.executeQuery("SELECT COUNT(*), MIN(job), MAX(job) FROM t")) {
            row.next();
            return row.getInt(1) + " " + row.getString(2) + " " + row.getString(3);
        }
    }
}
