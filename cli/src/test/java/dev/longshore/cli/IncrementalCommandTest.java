package dev.longshore.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(120)
class IncrementalCommandTest {
    @TempDir
    Path folder;

    private static List<String> ids(TestSource source, String table) {
        return source.target().query("SELECT id FROM " + table + " ORDER BY id");
    }

    @ParameterizedTest
    @EnumSource
    void tiesNullsLateCommitsAndFutureRowsArriveOnce(TestSource.Kind kind) throws Exception {
        String instant = kind.isMysql()
                ? "TIMESTAMP(6) NULL"
                : kind == TestSource.Kind.SQLITE ? "DATETIME" : "TIMESTAMP WITH TIME ZONE";
        TestSource source = kind.create(folder)
                .execute(
                        "CREATE TABLE events (id INT PRIMARY KEY, seen "
                                + (kind.isMysql() ? "DATETIME(6)" : "TIMESTAMP") + ", z " + instant
                                + ", d DATE, n INT)",
                        "INSERT INTO events (id, seen, n) VALUES (1, '2020-03-01 09:00:00', 10), (2, '2020-03-03 10:00:00.25', 20), (3, NULL, NULL),"
                                + " (4, '2037-01-01 00:00:00', 15)",
                        "UPDATE events SET z = seen, d = "
                                + (kind == TestSource.Kind.SQLITE ? "date(seen)" : "CAST(seen AS DATE)"));
        String spec = """
                tables:
                  - {name: events, as: stamped, mode: Append, incremental: {column: seen}}
                  - {name: events, as: zoned, mode: Upsert, incremental: {column: z}, columns: [{name: id}]}
                  - {name: events, as: dated, mode: Append, incremental: {column: d}}
                  - {name: events, as: counted, mode: Upsert, incremental: {column: n, lookback: 3}}
                  - {name: events, as: strict, mode: Append, incremental: {column: seen, lookback: 0}}
                """;
        source.load(spec);
        // A tie, a commit within the lookback, one before it, a NULL and a newer row.
        source.execute(
                "INSERT INTO events (id, seen, n) VALUES (5, '2020-03-03 10:00:00.25', 20), (6, '2020-03-03 09:56:00', 17),"
                        + " (7, '2020-03-01 09:54:00', 16), (8, NULL, NULL), (9, '2020-03-04 00:00:00', 21)",
                "UPDATE events SET z = seen, d = "
                        + (kind == TestSource.Kind.SQLITE ? "date(seen)" : "CAST(seen AS DATE)"));
        source.load(spec);
        source.load(spec);

        for (String table : List.of("stamped", "zoned", "dated", "counted")) {
            assertThat(ids(source, table)).as(table).containsExactly("1", "2", "3", "4", "5", "6", "8", "9");
        }
        assertThat(ids(source, "strict")).containsExactly("1", "2", "3", "4", "5", "8", "9");
    }

    @Test
    void aTransactionThatCommitsAfterALoadIsSeenByTheNext() throws Exception {
        TestSource source = TestSource.Kind.POSTGRES
                .create(folder)
                .execute(
                        "CREATE TABLE events (id int PRIMARY KEY, at timestamptz DEFAULT now(), n numeric DEFAULT 1)",
                        "INSERT INTO events VALUES (1, 'infinity', 'NaN'), (2, '-infinity', 1)");
        String spec = """
                tables:
                  - {name: events, mode: Append, incremental: {column: at}}
                  - {name: events, as: counted, mode: Append, incremental: {column: n}}
                """;
        try (Connection slow = source.connect();
                Statement statement = slow.createStatement()) {
            slow.setAutoCommit(false);
            statement.execute("INSERT INTO events VALUES (3)");
            source.execute("INSERT INTO events VALUES (4)");
            source.load(spec);
            slow.commit();
        }
        assertThat(ids(source, "events")).containsExactly("1", "2", "4");

        source.load(spec);
        assertThat(ids(source, "events")).isEqualTo(ids(source, "counted")).containsExactly("1", "2", "3", "4");
    }

    @Test
    void eachFilterHasItsOwnWatermarkWhichNeverFalls() throws Exception {
        TestSource source = TestSource.Kind.SQLITE
                .create(folder)
                .execute(
                        "CREATE TABLE events (id INT PRIMARY KEY, region TEXT)",
                        "INSERT INTO events VALUES (1, 'us'), (2, 'eu'), (9, 'eu')");
        String spec =
                "tables: [{name: events, mode: Upsert, where: 'region = ${region}', incremental: {column: id, lookback: 7}}]\n";
        assertThat(source.load(spec + "params: {region: eu}")).isEqualTo(2);
        assertThat(source.load(spec + "params: {region: us}")).isEqualTo(1);

        source.execute("DELETE FROM events WHERE id = 9", "UPDATE events SET region = 'eu'");
        assertThat(source.load(spec + "params: {region: eu}")).isEqualTo(1);
        assertThat(source.load(spec + "params: {region: eu}")).isEqualTo(1);
    }

    @Test
    void sqlitesFormsOfATimeAreComparedAsTimes() throws Exception {
        TestSource source = TestSource.Kind.SQLITE
                .create(folder)
                .execute(
                        "CREATE TABLE events (id INT PRIMARY KEY, at)",
                        "INSERT INTO events VALUES (1, '2020-03-03T10:00:00Z')");
        String spec =
                "tables: [{name: events, mode: Upsert, columns: [{name: id}], incremental: {column: at, lookback: 0s}}]";
        source.load(spec);
        source.execute(
                "INSERT INTO events VALUES (2, '2020-03-03 10:00:01'), (3, '2020-03-03T06:00:00-05:00'), (4, '2020-03-03T11:00:00+02:00'),"
                        + " (5, unixepoch('2020-03-03 10:30')), (6, julianday('2020-03-03 10:30')), (7, unixepoch('2020-03-03 09:30')), (8, 'soon')");
        source.load(spec);
        assertThat(ids(source, "events")).containsExactly("1", "2", "3", "5", "6", "8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {column: note}                | 1 | column note is TEXT
            {column: nope}                | 1 | no such column as nope; correct spec.tables[0].incremental.column
            {column: id, lookback: 5m}    | 1 | incremental.lookback a number
            {column: at, lookback: 5}     | 1 | incremental.lookback a duration
            {column: pin}                 | 1 | spec.mapping.columns[0] hides column pin
            {column: at, lookback: -5m}   | 2 | incremental.lookback must be
            """)
    void anUnfitColumnOrLookbackIsNamed(String incremental, int status, String message) throws SQLException {
        TestSource source = TestSource.Kind.SQLITE
                .create(folder)
                .execute(
                        "CREATE TABLE events (id INT PRIMARY KEY, at DATETIME, note TEXT, pin INT)",
                        "INSERT INTO events VALUES (1, NULL, 'x', 1)");
        String spec =
                "mapping: {columns: [{match: pin, drop: true}]}\ntables: [{name: events, mode: Upsert, incremental: "
                        + incremental + "}]";
        assertThat(source.invoke("run", spec).error(status)).contains(message);
    }
}
