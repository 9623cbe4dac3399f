package dev.longshore.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.protocol.ColumnRule;
import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Mapping;
import dev.longshore.protocol.ReadRule;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.SplitRule;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import dev.longshore.spi.BulkWriter;
import dev.longshore.spi.Column;
import dev.longshore.spi.NativeType;
import dev.longshore.spi.RowWriter;
import dev.longshore.spi.Selection;
import dev.longshore.spi.Sink;
import dev.longshore.spi.Source;
import dev.longshore.spi.SourceTable;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresSelectionTest {
    private final PostgresDatabase server = PostgresServer.shared(15).createDatabase();
    private final TestDatabase from = TestDatabase.of(server)
            .execute(
                    "CREATE TABLE t (id int PRIMARY KEY, note varchar(9), at timestamptz)",
                    "INSERT INTO t SELECT n, n FROM generate_series(1, 3000) n",
                    "CREATE TABLE picks AS SELECT 1 AS id",
                    "CREATE TABLE spare AS SELECT 2 AS id",
                    "CREATE VIEW shown AS TABLE picks",
                    "ANALYZE t");

    private static Selection selection(String query, String where, String... columns) {
        List<ColumnRule> rules = Stream.of(columns)
                .map(name -> new ColumnRule(ColumnRule.Origin.NAME, name, "", ""))
                .toList();
        return new Selection("t", "spec.tables[0]", new ReadRule(query, where, rules, Optional.empty()), Mapping.NONE);
    }

    /** Fails unless the source passes its bytes through. */
    private static long rowsOf(Source source, SourceTable table) {
        var meter = new Loads.CountingMeter();
        source.read(
                table,
                Split.WHOLE,
                new Sink() {
                    @Override
                    public Optional<BulkWriter> bulk(String format) {
                        return Optional.of((bytes, offset, length) -> {});
                    }

                    @Override
                    public RowWriter rows() {
                        throw new AssertionError("The rows were decoded");
                    }
                },
                meter);
        return meter.rows;
    }

    @Test
    void filtersAndQueriesKeepTheirColumnsTypesAndPassThrough() {
        try (Source source = from.source()) {
            NativeType note = source.describe("t").shape().columns().get(1).nativeType();
            for (Selection selection : List.of(
                    selection("", "id < 5 AND '{\"a\": 1}'::jsonb ? 'a'", "note"),
                    selection("SELECT note FROM t WHERE id < 5", ""))) {
                SourceTable table = source.describe(selection);
                assertThat(table.shape().columns())
                        .extracting(Column::nativeType)
                        .containsExactly(note);
                assertThat(source.cut(table, new SplitRule(SplitRule.Strategy.COUNT, "note"), 2)
                                .slices())
                        .isGreaterThan(1);
                assertThat(rowsOf(source, table)).isEqualTo(4);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TABLE picks | true                | TRUNCATE picks
            TABLE picks | true                | ALTER TABLE picks RENAME TO old; ALTER TABLE spare RENAME TO picks
            TABLE picks | true                | ALTER TABLE picks RENAME TO old; CREATE TABLE picks AS TABLE spare
            TABLE shown | true                | CREATE OR REPLACE VIEW shown AS TABLE spare
            TABLE shown | true                | DROP VIEW shown; CREATE VIEW shown AS TABLE spare
            ''          | id IN (TABLE picks) | TRUNCATE picks
            ''          | id = 1              | TRUNCATE t
            """)
    void aChangeToAnyTableThatIsReadIsNoticed(String query, String where, String change) {
        try (Source source = from.source()) {
            source.beginSnapshot();
            SourceTable table = source.describe(selection(query, where));
            assertThat(rowsOf(source, table)).isEqualTo(1);
            from.execute(change);
            Loads.assertFails(Reason.SOURCE_CHANGED, () -> rowsOf(source, table));
        }
    }

    @Test
    void aFunctionThatWritesFailsTheRead() {
        from.execute("CREATE FUNCTION wipe() RETURNS boolean LANGUAGE sql AS 'DELETE FROM picks RETURNING true'");
        try (Source source = from.source()) {
            Loads.assertFails(
                    Reason.INVALID_SPEC,
                    () -> rowsOf(source, source.describe(selection("", "wipe()"))),
                    "spec.tables[0]");
        }
        assertThat(from.query("TABLE picks")).hasSize(1);
    }

    @Test
    void theChosenColumnsAreAllThatTheAccountNeeds() {
        String reader = "reader_" + server.name();
        from.execute("CREATE ROLE " + reader + " LOGIN PASSWORD 'sesame'", "GRANT SELECT (id) ON t TO " + reader);
        try (Source source = from.as(reader, "sesame").source()) {
            SourceTable table = source.describe(selection("", "", "id"));
            assertThat(rowsOf(source, table)).isEqualTo(3000);
            Cut cut = source.cut(table, SplitRule.AUTO, 4);
            assertThat(cut.slices()).isGreaterThan(1);
            assertThat(cut.method())
                    .as("page ranges read ctid, which the account may not")
                    .isEqualTo(Cut.Method.COLUMN);
        }
    }

    @Test
    void theSizeFollowsAFilterThatAnIndexServes() {
        try (Source source = from.source()) {
            ToLongFunction<String> bytes =
                    where -> source.estimate(source.describe(selection("", where)), SplitRule.AUTO)
                            .bytes();
            assertThat(bytes.applyAsLong("id <= 30"))
                    .isBetween(bytes.applyAsLong("") / 200, bytes.applyAsLong("") / 50);
            assertThat(bytes.applyAsLong("note = '1'")).isEqualTo(bytes.applyAsLong(""));
        }
    }

    @Test
    void aTimeAfterTheSnapshotIsNoWatermarkForAReaderThatJoinsLater() {
        from.execute(
                "UPDATE t SET at = CASE id WHEN 1 THEN '2020-01-01 09:00:00.5+09' WHEN 2 THEN now() + '1 second' END WHERE id < 3");
        var rule = new ReadRule("", "", List.of(), Optional.of(new ReadRule.Incremental("at", "")));
        try (Source first = from.source();
                Source late = from.source()) {
            String token = first.beginSnapshot();
            from.execute("SELECT pg_sleep_until(max(at)) FROM t");
            late.joinSnapshot(List.of(token));
            assertThat(late.highest(late.describe(new Selection("t", "", rule, Mapping.NONE))))
                    .contains("2020-01-01T00:00:00.5Z");
        }
    }
}
