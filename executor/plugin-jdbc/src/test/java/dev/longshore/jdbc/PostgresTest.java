package dev.longshore.jdbc;

import static dev.longshore.jdbc.Loads.EPOCH;
import static dev.longshore.jdbc.Loads.METER;
import static dev.longshore.jdbc.Loads.assertFails;
import static dev.longshore.jdbc.Loads.feed;
import static dev.longshore.jdbc.Loads.load;
import static dev.longshore.jdbc.Loads.stageAll;
import static dev.longshore.jdbc.Loads.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.longshore.jdbc.Loads.Route;
import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.SplitRule;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import dev.longshore.spi.BulkWriter;
import dev.longshore.spi.Feed;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Meter;
import dev.longshore.spi.Relation;
import dev.longshore.spi.RowWriter;
import dev.longshore.spi.Sink;
import dev.longshore.spi.Source;
import dev.longshore.spi.SourceTable;
import dev.longshore.spi.Target;
import dev.longshore.spi.TargetTable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.TimeZone;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What only PostgreSQL does, from each version into the other. */
@ParameterizedClass
@CsvSource({"15,18", "18,15"})
final class PostgresTest {
    private static final String ACCOUNTS = "CREATE TABLE accounts (id int PRIMARY KEY, cents int);"
            + " INSERT INTO accounts SELECT g, 100 FROM generate_series(1, 5000) g";
    private static final String FAMILIES = """
            CREATE TABLE tolls (id int, zone int) PARTITION BY LIST (zone);
            CREATE TABLE tolls_0 PARTITION OF tolls FOR VALUES IN (0);
            CREATE TABLE tolls_1 (zone int, id int);
            ALTER TABLE tolls ATTACH PARTITION tolls_1 FOR VALUES IN (1);
            INSERT INTO tolls SELECT g, (g % 5 = 0)::int FROM generate_series(1, 5000) g;
            CREATE TABLE loose (id int, zone int);
            CREATE TABLE parent (id int PRIMARY KEY);
            CREATE TABLE heir () INHERITS (parent);
            INSERT INTO parent VALUES (1); INSERT INTO heir VALUES (1);
            CREATE TABLE stranger (id int NOT NULL);
            CREATE VIEW family AS SELECT * FROM parent;
            CREATE VIEW tolls_view AS SELECT * FROM tolls""";

    private final PostgresDatabase sourceDatabase;
    private final PostgresDatabase targetDatabase;
    private final TestDatabase from;
    private final TestDatabase to;

    PostgresTest(int sourceVersion, int targetVersion) {
        sourceDatabase = PostgresServer.shared(sourceVersion).createDatabase();
        targetDatabase = PostgresServer.shared(targetVersion).createDatabase();
        from = TestDatabase.of(sourceDatabase).execute(ACCOUNTS);
        to = TestDatabase.of(targetDatabase);
    }

    private void assertCopied(String table) {
        assertThat(targetDatabase.checksum(table)).isEqualTo(sourceDatabase.checksum(table));
    }

    private static Sink discarding() {
        return new Sink() {
            @Override
            public Optional<BulkWriter> bulk(String format) {
                return Optional.of((bytes, offset, length) -> {});
            }

            @Override
            public RowWriter rows() {
                throw new AssertionError("Nothing should be decoded");
            }
        };
    }

    @Test
    void aNewTableLooksLikeAnyOther() {
        load(from, to, Mode.CREATE, Route.STAGED, "accounts");

        assertCopied("accounts");
        assertThat(to.query(
                        "SELECT conname FROM pg_constraint WHERE conrelid = 'accounts'::regclass AND contype = 'p'"))
                .containsExactly("accounts_pkey");
        assertThat(to.query("SELECT conname FROM pg_constraint WHERE conname LIKE '%longshore%'"))
                .isEmpty();
        assertThat(to.query("SELECT reloptions FROM pg_class WHERE relname = 'accounts'"))
                .containsExactly("null");
    }

    @ParameterizedTest
    @EnumSource(Route.class)
    void everyKindOfTypeArrives(Route route) {
        String shared = "CREATE TYPE pair AS (a int, b text); CREATE TYPE known AS ENUM ('x'); CREATE EXTENSION hstore";
        to.execute("CREATE TYPE shifts_the_oids AS ENUM ()", shared);
        from.execute(shared, """
                CREATE TYPE state AS ENUM ('it''s lost');
                CREATE DOMAIN short AS varchar(3);
                CREATE TABLE t (s state, ss state[], d short, ds short[], p pair, ps pair[], k known, ks known[], h hstore, r regclass,
                  grid int[], doc json, docb jsonb, span interval, day date, n numeric, tz timetz, bits bit(3), pad char(3), range int4range);
                INSERT INTO t VALUES ('it''s lost', '{"it''s lost",NULL}', 'abc', '{a}', '(1,"a,b")', '{"(2,)"}', 'x', '{x}', 'a=>1', 'pg_class',
                  '[0:1]={7,NULL}', '{"b": 1,  "b": 2}', 'null', '1 mon -2 days', '-infinity', 'NaN', '24:00+05:45', '101', 'a', '[1,5)');
                INSERT INTO t DEFAULT VALUES""");

        load(from, to, Mode.REPLACE, route, "t");
        assertCopied("t");
        assertThat(
                        to.query(
                                "SELECT pg_typeof(s), pg_typeof(ss), pg_typeof(p), pg_typeof(k), pg_typeof(ks), pg_typeof(r) FROM t LIMIT 1"))
                .containsExactly("text|text[]|pair|known|known[]|regclass");

        // One column that differs sends the rest through the row interface.
        to.execute("ALTER TABLE t ALTER d TYPE text");
        load(from, to, Mode.REPLACE, route, "t");
        assertCopied("t");

        to.execute("DROP TABLE t", "DROP TYPE pair");
        load(from, to, Mode.CREATE, route, "t");
        assertThat(to.query("SELECT pg_typeof(p), p FROM t WHERE p IS NOT NULL"))
                .containsExactly("text|(1,\"a,b\")");
    }

    @Test
    void textIsRecodedOrRefused() {
        TestDatabase latin = TestDatabase.of(
                targetDatabase.server().createDatabase("TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'"));
        from.execute("CREATE TABLE t (word text); INSERT INTO t VALUES ('größe')");
        load(from, latin, Mode.CREATE, Route.WHOLE, "t");
        assertThat(latin.query("SELECT word, octet_length(word) FROM t")).containsExactly("größe|5");

        from.execute("INSERT INTO t VALUES ('😀')");
        assertFails(
                Reason.BAD_VALUE,
                () -> load(from, latin, Mode.REPLACE, Route.STAGED, "t"),
                "table t",
                "row 2, column word");
    }

    @Test
    void partitionsAndHeirsAreReadThroughTheirParent() {
        from.execute(FAMILIES);
        try (Source source = from.source()) {
            assertThat(source.list()).contains(new Relation("tolls_0", Relation.Kind.PARTITION, List.of()));
            Cut cut = source.cut(source.describe("tolls"), SplitRule.AUTO, 4);
            assertThat(cut.estimatedBytes()).hasSize(4);
            assertThat(Collections.max(cut.estimatedBytes())).isLessThan(2 * Collections.min(cut.estimatedBytes()));
        }
        load(from, to, Mode.CREATE, Route.STAGED, "tolls", "parent", "tolls_view");
        List.of("tolls", "parent", "tolls_view").forEach(this::assertCopied);
    }

    @Test
    void theLaterOfTwoOverlappingAttemptsAddsNoRows() {
        try (Source source = from.source();
                Target first = to.target();
                Target second = to.target()) {
            SourceTable accounts = source.describe("accounts");
            TargetTable table = table(accounts, Mode.CREATE);
            Cut cut = source.cut(accounts, SplitRule.AUTO, 3);
            first.prepare();
            first.stage(table, EPOCH, cut, METER);
            Feed overtaken = sink -> {
                second.write(table, EPOCH, cut.split(1, 3), feed(source, accounts, cut.split(1, 3)), METER);
                return feed(source, accounts, cut.split(0, 2)).into(sink);
            };

            assertThat(first.write(table, EPOCH, cut.split(0, 2), overtaken, METER))
                    .isEmpty();

            first.write(table, EPOCH, cut.split(0, 1), feed(source, accounts, cut.split(0, 1)), METER);
            first.publish(List.of("accounts"), EPOCH, METER);
        }
        assertCopied("accounts");
    }

    @Test
    void aStalledWriterNeitherBlocksPublishingNorCommits() {
        try (Source source = from.source();
                Target stalled = to.target();
                Target successor = to.target()) {
            SourceTable accounts = source.describe("accounts");
            TargetTable table = table(accounts, Mode.CREATE);
            Feed feed = feed(source, accounts, Split.WHOLE);
            stalled.prepare();
            stalled.stage(table, EPOCH, Cut.whole(0), METER);
            Feed stalling = sink -> {
                successor.write(table, EPOCH, Split.WHOLE, feed, METER);
                successor.publish(List.of("accounts"), EPOCH, METER);
                return feed.into(sink);
            };

            assertFails(
                    Reason.CONNECTION_LOST, () -> stalled.write(table, EPOCH, Split.WHOLE, stalling, METER), "target");
            assertThat(stalled.broken()).isTrue();
        }
        assertCopied("accounts");
    }

    @Test
    void aJoinedSnapshotOutlivesItsFirstHolderAndHidesAWriter() {
        String before = sourceDatabase.checksum("accounts");
        try (Source second = from.source();
                Source third = from.source();
                Target target = to.target()) {
            String firstToken;
            String secondToken;
            try (Source first = from.source()) {
                firstToken = first.beginSnapshot();
                from.execute("UPDATE accounts SET id = -id, cents = 1 WHERE id % 2 = 0");
                secondToken = second.joinSnapshot(List.of(firstToken));
                first.endSnapshot();
            }
            assertFails(Reason.SNAPSHOT_LOST, () -> third.joinSnapshot(List.of(firstToken)));
            third.joinSnapshot(List.of(firstToken, secondToken));

            SourceTable accounts = second.describe("accounts");
            Cut cut = second.cut(accounts, SplitRule.AUTO, 4);
            target.prepare();
            target.stage(table(accounts, Mode.CREATE), EPOCH, cut, METER);
            for (int slice = 0; slice < cut.slices(); slice++) {
                from.execute("UPDATE accounts SET cents = cents + 1", "VACUUM accounts");
                Split split = cut.split(slice, slice + 1);
                target.write(
                        table(accounts, Mode.CREATE),
                        EPOCH,
                        split,
                        feed(slice % 2 == 0 ? second : third, accounts, split),
                        METER);
            }
            target.publish(List.of("accounts"), EPOCH, METER);
        }
        assertThat(targetDatabase.checksum("accounts")).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            accounts   | TRUNCATE accounts
            accounts   | ALTER TABLE accounts ALTER cents TYPE bigint
            accounts   | ALTER TABLE accounts DROP cents, ADD cents int
            accounts   | DROP TABLE accounts
            accounts   | ALTER TABLE accounts RENAME TO old; CREATE TABLE accounts (LIKE old)
            tolls      | TRUNCATE tolls_1
            tolls      | ALTER TABLE tolls DETACH PARTITION tolls_1
            tolls      | ALTER TABLE tolls ATTACH PARTITION loose FOR VALUES IN (2)
            tolls_view | TRUNCATE tolls_0
            parent     | ALTER TABLE heir NO INHERIT parent
            parent     | DROP TABLE heir
            family     | ALTER TABLE heir NO INHERIT parent
            family     | DROP TABLE heir
            family     | ALTER TABLE stranger INHERIT parent
            family     | CREATE OR REPLACE VIEW family AS SELECT * FROM parent WHERE id > 1
            tolls_view | ALTER TABLE tolls DETACH PARTITION tolls_1
            tolls_view | ALTER TABLE tolls ATTACH PARTITION loose FOR VALUES IN (2)
            """)
    void aChangeThatIgnoresSnapshotsIsNoticed(String name, String change) {
        from.execute(FAMILIES);
        try (Source source = from.source()) {
            source.beginSnapshot();
            SourceTable table = source.describe(name);
            source.read(table, Split.WHOLE, discarding(), METER);

            // This would time out if a lock had outlived the read.
            from.execute("SET lock_timeout = '5s'", change);

            assertFails(Reason.SOURCE_CHANGED, () -> source.read(table, Split.WHOLE, discarding(), METER), name);
        }
    }

    @Test
    void aChangeThatWasRolledBackIsNoChange() {
        from.execute(FAMILIES, "CREATE VIEW own_rows AS SELECT * FROM ONLY parent");
        from.execute("BEGIN; ALTER TABLE heir NO INHERIT parent; ALTER TABLE stranger INHERIT parent;"
                + " CREATE OR REPLACE VIEW family AS SELECT 7 AS id; ROLLBACK");
        load(from, to, Mode.CREATE, Route.STAGED, "family", "own_rows");
        List.of("family", "own_rows").forEach(this::assertCopied);
    }

    @Test
    void aViewIsReadInTheDatabasesTimeZoneOrUtcButNeverTheJvms() {
        from.execute("CREATE VIEW clock AS SELECT '2020-01-01 12:00Z'::timestamptz::time AS noon");
        TimeZone usual = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
        try {
            load(from, to, Mode.APPEND, Route.WHOLE, "clock");
            from.execute("ALTER DATABASE " + sourceDatabase.name() + " SET timezone = 'Europe/Berlin'");
            load(from, to, Mode.APPEND, Route.WHOLE, "clock");
        } finally {
            TimeZone.setDefault(usual);
        }
        assertThat(to.query("SELECT noon::text FROM clock ORDER BY 1")).containsExactly("12:00:00", "13:00:00");
    }

    @Test
    void theSnapshotSurvivesASinkThatFails() {
        from.execute("CREATE VIEW many AS SELECT a.id FROM accounts a, generate_series(1, 200)");
        Meter stopping = new Loads.CountingMeter() {
            @Override
            public void add(long rows, long bytes) {
                throw new LoadException(Reason.STOPPED, "Stopped.");
            }
        };
        try (Source source = from.source()) {
            source.beginSnapshot();
            from.execute("DELETE FROM accounts");
            for (String name : List.of("many", "accounts")) {
                SourceTable table = source.describe(name);
                assertFails(Reason.STOPPED, () -> source.read(table, Split.WHOLE, discarding(), stopping));
            }

            Loads.CountingMeter meter = new Loads.CountingMeter();
            source.read(source.describe("accounts"), Split.WHOLE, discarding(), meter);
            assertThat(meter.rows).isEqualTo(5000);
        }
    }

    @Test
    void aReaderNeedsOnlySelectAndOneConnection() {
        String role = "reader_" + sourceDatabase.name();
        from.execute(FAMILIES, "CREATE ROLE " + role + " LOGIN PASSWORD 'secret' CONNECTION LIMIT 1");
        try (Source source = from.as(role, "secret").source();
                Target target = to.target()) {
            assertFails(Reason.TOO_MANY_CONNECTIONS, from.as(role, "secret")::source, "source");
            assertFails(Reason.PERMISSION_DENIED, () -> source.describe("accounts"), "source", "accounts");

            from.execute("GRANT SELECT ON accounts, tolls TO " + role);
            source.beginSnapshot();
            target.prepare();
            stageAll(source, target, source.describe("accounts"), Mode.CREATE);
            stageAll(source, target, source.describe("tolls"), Mode.CREATE);

            SourceTable accounts = source.describe("accounts");
            from.execute("ALTER TABLE accounts ENABLE ROW LEVEL SECURITY");
            assertFails(
                    Reason.PERMISSION_DENIED,
                    () -> source.read(accounts, Split.WHOLE, discarding(), METER),
                    "row-level security");
            source.endSnapshot();
            assertFails(Reason.PERMISSION_DENIED, () -> source.describe("accounts"), "row-level security");
        }
    }

    @Test
    void theServerEndsASilentSessionButNotOneKeptAlive() {
        try (Source silent =
                new JdbcPlugin().openSource(from.settings("source", "aaaaaaaaaaaa", Duration.ofMillis(1500)))) {
            try (Source kept =
                    new JdbcPlugin().openSource(from.settings("source", "bbbbbbbbbbbb", Duration.ofMillis(1400)))) {
                kept.beginSnapshot();
                silent.beginSnapshot();
                await().pollInSameThread().until(() -> {
                    kept.keepAlive();
                    return from.query("SELECT 1 FROM pg_stat_activity WHERE application_name LIKE '%aaaaaaaaaaaa'")
                            .isEmpty();
                });
                assertThat(kept.list()).hasSize(1);
            }
            silent.keepAlive();
            assertThat(silent.broken()).isTrue();
        }
    }

    @Test
    void abandoningEndsAQueryOnTheServer() {
        from.execute("CREATE VIEW slow AS SELECT pg_sleep(600)::text AS nap");
        String sleeping =
                "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()";
        try (Source source = from.source()) {
            CompletableFuture<Void> abandoned = CompletableFuture.runAsync(() -> {
                await().until(() -> !from.query(sleeping).isEmpty());
                source.keepAlive();
                source.abandon();
            });
            assertFails(Reason.CONNECTION_LOST, () -> source.estimate(source.describe("slow"), SplitRule.AUTO));
            abandoned.join();
        }
        await().until(() -> from.query(sleeping).isEmpty());
    }

    @Test
    void aFailedConnectionSaysWhyInOneSentence() throws IOException {
        assertFails(
                Reason.AUTHENTICATION_FAILED, from.as(sourceDatabase.username(), "wrong")::source, "source.secretRef");
        assertFails(
                Reason.UNUSABLE_DATABASE,
                TestDatabase.of(targetDatabase.server().database("nowhere"))::target,
                "target",
                "nowhere");
        assertFails(
                Reason.INVALID_SPEC,
                new TestDatabase("jdbc:postgresql://127.0.0.1:port/db", Optional.empty())::source,
                "source.url");
        int closedPort;
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closedPort = socket.getLocalPort();
        }
        assertFails(
                Reason.UNREACHABLE,
                new TestDatabase("jdbc:postgresql://127.0.0.1:" + closedPort + "/db", Optional.empty())::target,
                "target.url");
    }
}
