package dev.longshore.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Mapping;
import dev.longshore.protocol.ReadRule;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.SplitRule;
import dev.longshore.servers.MysqlDatabase;
import dev.longshore.servers.MysqlServer;
import dev.longshore.spi.AligningSource;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Meter;
import dev.longshore.spi.RowWriter;
import dev.longshore.spi.Selection;
import dev.longshore.spi.Source;
import dev.longshore.spi.SourceTable;
import dev.longshore.spi.ValueWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MysqlSourceTest {
    private static final String NUMBERS =
            "(SELECT a.d * 1000 + b.d * 100 + c.d * 10 + e.d AS n FROM digits a, digits b, digits c, digits e) numbers";

    /** Each column's type, and its value in row n. */
    private static final Map<String, String> SPLIT_COLUMNS = Map.ofEntries(
            Map.entry(
                    "bigint",
                    "IF(n < 9, -9223372036854775808 + n, IF(n > 390, 9223372036854775807 - (399 - n), NULLIF(n, 77)))"),
            Map.entry("bigint unsigned", "18446744073709551615 - n"),
            Map.entry("decimal(65,30)", "IF(n < 5, 99999999999999999999999999999999999, n / 7)"),
            Map.entry("float", "(n - 200) / 3e0"),
            Map.entry("double", "POW(-1.7, n * 3)"),
            Map.entry("enum('z','b','m','a')", "1 + n % 4"),
            Map.entry("set('z','b','m')", "n % 8"),
            Map.entry("bit(64)", "~n"),
            Map.entry("year", "IF(n < 50, 0, 1901 + n % 200)"),
            Map.entry(
                    "date NOT NULL",
                    "ELT(1 + n % 5, '0000-00-00', '2020-02-31', '2020-00-15', DATE '1999-01-01' + INTERVAL n DAY, DATE '2020-01-01' + INTERVAL n DAY)"),
            Map.entry(
                    "datetime(6)",
                    "IF(n < 60, '0000-00-00', TIMESTAMP '2020-01-01 00:00:00' + INTERVAL n * 1000003 MICROSECOND)"),
            Map.entry("time(3)", "SEC_TO_TIME((n - 200) * 9000.001)"),
            Map.entry("varbinary(9)", "UNHEX(LEFT(SHA2(n, 256), n % 5 * 2))"),
            Map.entry(
                    "varchar(9) COLLATE utf8mb4_unicode_ci",
                    "CONCAT(ELT(1 + n % 7, 'a', 'A', 'ä', 'ß', 'ss', '😀', ''''), ELT(1 + n % 4, '', ' ', '\\t', '\\\\'), IF(n % 3, '', n))"),
            Map.entry("char(9) COLLATE latin1_german2_ci", "CONCAT(ELT(1 + n % 5, 'ä', 'ae', 'Z', 'b', 'Ö'), n % 11)"),
            Map.entry("varchar(9) COLLATE utf16_bin", "CONCAT(ELT(1 + n % 3, '😀', 'ｚ', 'z'), n % 11)"),
            Map.entry("text", "CONCAT(n % 13, REPEAT('x', 2000), n)"));

    private static MysqlDatabase database(MysqlServer.Flavor flavor) {
        MysqlDatabase database = MysqlServer.shared(flavor).createDatabase();
        database.execute(
                "CREATE TABLE digits (d int); INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)");
        return database;
    }

    private static AligningSource source(MysqlDatabase database) {
        return (AligningSource) TestDatabase.of(database).source();
    }

    /** The first column's values. The rest are dropped. */
    private static List<Long> ids(Source source, SourceTable table, Split split, Meter meter) {
        List<Long> ids = new ArrayList<>();
        var keeping = new ValueWriter() {
            @Override
            public void writeNull() {}

            @Override
            public void writeLong(long value) {
                ids.add(value);
            }
        };
        var dropping = (ValueWriter) java.lang.reflect.Proxy.newProxyInstance(
                MysqlSourceTest.class.getClassLoader(),
                new Class<?>[] {ValueWriter.class},
                (proxy, method, arguments) -> false);
        source.read(
                table,
                split,
                () -> new RowWriter() {
                    @Override
                    public ValueWriter column(int index) {
                        return index == 0 ? keeping : dropping;
                    }

                    @Override
                    public void endRow() {}
                },
                meter);
        return ids;
    }

    private static List<List<Long>> slices(Source source, SourceTable table, SplitRule rule) {
        Cut cut = source.cut(table, rule, 12);
        return IntStream.range(0, cut.slices())
                .mapToObj(slice -> ids(source, table, cut.split(slice, slice + 1), Loads.METER))
                .toList();
    }

    private static Selection query(String sql) {
        return new Selection("q", "spec.tables[0]", new ReadRule(sql, "", List.of(), Optional.empty()), Mapping.NONE);
    }

    @ParameterizedTest
    @EnumSource
    void slicesHoldEachRowOnceWhateverTheColumn(MysqlServer.Flavor flavor) {
        MysqlDatabase database = database(flavor);
        List<String> types = SPLIT_COLUMNS.keySet().stream().sorted().toList();
        database.execute(
                "SET sql_mode = 'ALLOW_INVALID_DATES'",
                IntStream.range(0, types.size())
                        .mapToObj(i -> ", c" + i + " " + types.get(i))
                        .collect(Collectors.joining("", "CREATE TABLE t (id int PRIMARY KEY", ")")),
                "INSERT INTO t SELECT n, "
                        + types.stream().map(SPLIT_COLUMNS::get).collect(Collectors.joining(", ")) + " FROM " + NUMBERS
                        + " WHERE n < 400");
        List<Long> all = LongStream.range(0, 400).boxed().toList();
        try (Source source = source(database)) {
            source.beginSnapshot();
            for (int i = 0; i < types.size(); i++) {
                Map<SplitRule.Strategy, SourceTable> ways = Map.of(
                        SplitRule.Strategy.CONDITION, source.describe("t"),
                        SplitRule.Strategy.COUNT, source.describe(query("SELECT id, c" + i + " FROM t")));
                for (var way : ways.entrySet()) {
                    List<List<Long>> slices = slices(source, way.getValue(), new SplitRule(way.getKey(), "c" + i));
                    String what = types.get(i) + " by " + way.getKey();
                    assertThat(slices.stream().flatMap(List::stream).sorted().toList())
                            .as(what)
                            .isEqualTo(all);
                    assertThat(slices.stream().filter(slice -> !slice.isEmpty()).count())
                            .as(what)
                            .isGreaterThan(2);
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSkewedKeyIsCutEvenlyWithoutAScan(MysqlServer.Flavor flavor) {
        MysqlDatabase database = database(flavor);
        database.execute(
                "CREATE TABLE t (id bigint PRIMARY KEY); INSERT INTO t SELECT n * n FROM " + NUMBERS,
                "INSERT INTO t VALUES (-9223372036854775808), (9223372036854775807); ANALYZE TABLE t");
        try (Source source = source(database)) {
            List<List<Long>> slices = slices(source, source.describe("t"), SplitRule.AUTO);

            assertThat(slices.stream().flatMap(List::stream).toList())
                    .hasSize(10_002)
                    .doesNotHaveDuplicates();
            assertThat(slices.stream().map(List::size)).allMatch(rows -> rows < 2500);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aTableWithoutSnapshotsGetsOneReaderHoweverItIsReached(MysqlServer.Flavor flavor) {
        MysqlDatabase database = database(flavor);
        database.execute(
                "CREATE TABLE old (id int PRIMARY KEY) ENGINE MyISAM; CREATE TABLE t (id int PRIMARY KEY, old int)",
                "CREATE VIEW inner_view AS SELECT id FROM old; CREATE VIEW v AS SELECT id FROM inner_view; CREATE VIEW w AS SELECT id FROM t");
        var rule = new SplitRule(SplitRule.Strategy.AUTO, "id");
        try (Source source = source(database)) {
            for (Selection selection :
                    List.of(Selection.of("old"), Selection.of("v"), query("SELECT id FROM t JOIN v USING (id)"))) {
                assertThat(source.estimate(source.describe(selection), rule).splitNote())
                        .isEqualTo("one reader, since table old uses MyISAM, which has no snapshots");
            }
            assertThat(source.estimate(source.describe("t"), rule).splittable()).isTrue();
            assertThat(source.estimate(source.describe("w"), rule).splittable()).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource
    void ddlWaitsForTheSnapshotAndTheNextSplitGivesWay(MysqlServer.Flavor flavor) throws InterruptedException {
        MysqlDatabase database = database(flavor);
        database.execute("CREATE TABLE t (id int PRIMARY KEY) SELECT d AS id FROM digits");
        try (AligningSource source = source(database)) {
            source.renewSnapshot(List.of("t"));
            CompletableFuture<Void> truncate = CompletableFuture.runAsync(
                    () -> database.execute("TRUNCATE t"), Executors.newSingleThreadExecutor());
            while (!truncate.isDone()
                    && database.query(
                                    "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND state LIKE 'Waiting for table%'")
                            .isEmpty()) {
                Thread.sleep(10);
            }
            SourceTable table = source.describe("t");
            assertThat(ids(source, table, Split.WHOLE, Loads.METER)).hasSize(10);
            Split first = source.cut(table, SplitRule.AUTO, 4).split(0, 1);
            Loads.assertFails(Reason.SOURCE_CHANGED, () -> ids(source, table, first, Loads.METER), "gave way");

            source.endSnapshot();
            truncate.join();
        }
    }

    private static AligningSource.Alignment align(List<AligningSource> sessions, boolean mayLock) {
        AligningSource first = sessions.get(0);
        return first.align(sessions, List.of(first.describe("digits")), mayLock);
    }

    @ParameterizedTest
    @EnumSource
    void aReadLockThatCannotBeHadLeavesOneReaderAndNoLock(MysqlServer.Flavor flavor) throws SQLException {
        MysqlDatabase database = database(flavor);
        String account = "reader_" + database.name();
        database.execute("CREATE USER %1$s IDENTIFIED BY 'sesame'; GRANT SELECT ON %2$s.* TO %1$s"
                .formatted(account, database.name()));
        TestDatabase reader = TestDatabase.of(database).as(account, "sesame");
        Supplier<AligningSource.Alignment> aligning = () -> {
            try (var a = (AligningSource) reader.source();
                    var b = (AligningSource) reader.source();
                    var c = (AligningSource) reader.source()) {
                AligningSource.Alignment alignment = align(List.of(a, b, c), true);
                database.execute(
                        "SET lock_wait_timeout = 5, innodb_lock_wait_timeout = 5; INSERT INTO digits VALUES (11)");
                return alignment;
            }
        };
        assertThat(aligning.get().whyFewer()).endsWith("needs RELOAD or LOCK TABLES for the read lock");

        database.execute("GRANT LOCK TABLES ON " + database.name() + ".* TO " + account);
        try (Connection writer = database.connect();
                Statement statement = writer.createStatement()) {
            statement.execute("BEGIN; INSERT INTO digits VALUES (10)");
            AligningSource.Alignment blocked = aligning.get();
            assertThat(blocked.readers()).hasSize(1);
            assertThat(blocked.whyFewer()).endsWith("under the read lock within a second");
        }
        assertThat(aligning.get().readers()).hasSize(2);
    }

    @Test
    void aCommitThatMysqlHasLoggedButNotShownSpoilsTheProof() {
        try (MysqlServer server = MysqlServer.start(MysqlServer.Flavor.MYSQL, MysqlServer.BINARY_LOG)) {
            MysqlDatabase database = server.createDatabase();
            database.execute(
                    "CREATE TABLE digits (d int)",
                    "XA START 'x'; INSERT INTO digits VALUES (1); XA END 'x'; XA PREPARE 'x'");
            try (AligningSource a = source(database);
                    AligningSource b = source(database)) {
                assertThat(align(List.of(a, b), false).readers()).hasSize(1);

                database.execute("XA COMMIT 'x'");
                assertThat(align(List.of(a, b), false).readers()).hasSize(2);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFailedReadKeepsItsSnapshotUnlessTheRestIsLong(MysqlServer.Flavor flavor) {
        MysqlDatabase database = database(flavor);
        database.execute("CREATE TABLE t (id int PRIMARY KEY, note text) SELECT n AS id, REPEAT('x', 100) AS note FROM "
                + NUMBERS);
        Meter stopping = new Loads.CountingMeter() {
            @Override
            public void add(long rows, long bytes) {
                throw new LoadException(Reason.STOPPED, "Stopped.");
            }
        };
        try (Source source = source(database)) {
            source.beginSnapshot();
            SourceTable table = source.describe("t");
            Loads.assertFails(Reason.STOPPED, () -> ids(source, table, Split.WHOLE, stopping));
            database.execute("DELETE FROM t WHERE id < 10");
            assertThat(ids(source, table, Split.WHOLE, Loads.METER)).hasSize(10_000);

            SourceTable endless = source.describe(query("SELECT a.id, b.note FROM t a, t b, digits c"));
            Loads.assertFails(Reason.STOPPED, () -> ids(source, endless, Split.WHOLE, stopping));
            assertThat(source.broken()).isTrue();
        }
    }
}
