package dev.longshore.jdbc;

import static dev.longshore.jdbc.Loads.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.Timeouts;
import dev.longshore.spi.SessionSettings;
import dev.longshore.spi.Source;
import dev.longshore.spi.SourceTable;
import dev.longshore.spi.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is DuckDB's own: its types, its files and its limits. */
final class DuckdbTest {
    /** Each type, and the values that are hardest for it. */
    private static final List<List<String>> EXTREMES = Stream.of(
                    "BOOLEAN|true|false",
                    "TINYINT|-128|127",
                    "UTINYINT|0|255",
                    "SMALLINT|-32768|32767",
                    "USMALLINT|0|65535",
                    "INTEGER|-2147483648|2147483647",
                    "UINTEGER|0|4294967295",
                    "BIGINT|-9223372036854775808|9223372036854775807",
                    "UBIGINT|0|18446744073709551615",
                    "HUGEINT|-170141183460469231731687303715884105728|170141183460469231731687303715884105727|-1",
                    "UHUGEINT|0|340282366920938463463374607431768211455",
                    "BIGNUM|-" + "9".repeat(60) + "|0",
                    "DECIMAL(4,4)|-0.9999|0.0001",
                    "DECIMAL(9,0)|-999999999|1",
                    "DECIMAL(18,2)|-9999999999999999.99|0.10",
                    "DECIMAL(38,10)|-" + "9".repeat(28) + "." + "9".repeat(10) + "|0.0000000001|-0.0000000001",
                    "FLOAT|nan|-0.0|-inf|1e-45|3.4028235e38|0.1",
                    "DOUBLE|nan|-0.0|inf|5e-324|1.7976931348623157e308|0.1",
                    "VARCHAR||😀 \\ \"|twelve bytes|thirteen byte|\uFFFD",
                    "BLOB||\\x00\\xFF",
                    "BIT|0|0010110011",
                    "UUID|ffffffff-ffff-ffff-ffff-ffffffffffff|00000000-0000-0000-8000-000000000001",
                    "DATE|infinity|-infinity|0044-03-15 (BC)|1582-10-10|12345-01-01",
                    "TIME|24:00:00|00:00:00.000001",
                    "TIME_NS|23:59:59.999999999|00:00:00",
                    "TIMETZ|12:00:00.5+05:45|00:00:00-15:59",
                    "TIMESTAMP|infinity|-infinity|0044-03-15 (BC) 12:00:00.000001|2027-03-14 02:30:00|1969-12-31 23:59:59.999999|294246-12-31 00:00:00",
                    "TIMESTAMP_S|infinity|1969-12-31 23:59:59",
                    "TIMESTAMP_MS|-infinity|1969-12-31 23:59:59.999",
                    "TIMESTAMP_NS|infinity|-infinity|1969-12-31 23:59:59.999999999|2262-04-11 23:47:16.854775806|1677-09-22 00:00:00",
                    "TIMESTAMPTZ|infinity|0044-03-15 (BC) 12:00:00+00|2027-11-07 01:30:00.000001-05|1582-10-10 00:00:00+00",
                    "INTERVAL|1 month -2 days 00:00:03.000001|-838:59:59|0 seconds",
                    "ENUM('a', 'b''c', '')|b'c|",
                    "JSON|{\"b\": 1.50,  \"a\": []}|null",
                    "VARCHAR[]|['a,b', NULL, 'NULL', '', ' x']|[]",
                    "DOUBLE[2]|[0.1, nan]",
                    "STRUCT(a INTEGER, \"b c\" BLOB[])|{'a': NULL, 'b c': ['\\\\x00']}",
                    "MAP(VARCHAR, TIMESTAMPTZ)|{a='2027-01-01 00:00:00+02'}")
            .map(line -> List.of(line.split("\\|", -1)))
            .toList();

    @TempDir
    private Path folder;

    private TestDatabase duckdb() {
        return TestDatabase.Engine.DUCKDB.create(folder);
    }

    private static TestDatabase plain(Path file) {
        return new TestDatabase("jdbc:duckdb:" + file, Optional.empty());
    }

    private static void copy(TestDatabase from, TestDatabase to, Mode mode, String... tables) {
        Loads.load(from, to, mode, Loads.Route.WHOLE, tables);
    }

    @Test
    void everyTypeArrivesUnchangedInAnyZoneAndLocale() {
        List<Integer> columns = IntStream.range(0, EXTREMES.size()).boxed().toList();
        TestDatabase from = duckdb().execute(
                        columns.stream()
                                .map(i -> "c" + i + " " + EXTREMES.get(i).get(0))
                                .collect(Collectors.joining(
                                        ", ", "CREATE TABLE t (n INTEGER PRIMARY KEY, z VARCHAR, ", ")")),
                        IntStream.rangeClosed(1, 7)
                                .mapToObj(n -> EXTREMES.stream()
                                        .map(values -> n < values.size()
                                                ? "'" + values.get(n).replace("'", "''") + "'"
                                                : "NULL")
                                        .collect(Collectors.joining(
                                                ", ", "INSERT INTO t VALUES (" + n + ", 'a' || chr(0) || 'b', ", ")")))
                                .collect(Collectors.joining(";")));
        TestDatabase to = duckdb();
        TimeZone zone = TimeZone.getDefault();
        Locale locale = Locale.getDefault();
        try {
            TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
            Locale.setDefault(Locale.forLanguageTag("th-TH-u-ca-buddhist-nu-thai"));
            copy(from, to, Mode.CREATE, "t");
        } finally {
            TimeZone.setDefault(zone);
            Locale.setDefault(locale);
        }

        for (String query : List.of("DESCRIBE t", "SELECT COLUMNS(*)::VARCHAR FROM t ORDER BY 1")) {
            assertThat(to.query(query)).isEqualTo(from.query(query));
        }
    }

    @Test
    void valuesComeBackFromPostgres() {
        String columns =
                " (u UBIGINT, h HUGEINT, d DECIMAL(38,10), f DOUBLE, day DATE, instant TIMESTAMPTZ, l INTEGER[], e ENUM('x'), b BIT, id UUID)";
        TestDatabase from = duckdb().execute("CREATE TABLE t" + columns, """
                INSERT INTO t VALUES (18446744073709551615, -170141183460469231731687303715884105727, -0.0000000001, '-0.0', '0044-03-15 (BC)',
                  '1969-12-31 23:59:59.999999+00', [1, NULL], 'x', '0010', 'f0000000-0000-0000-8000-000000000001'),
                  (0, 0, 12, 'nan', 'infinity', '-infinity', [], NULL, '1', NULL)""");
        TestDatabase postgres = TestDatabase.Engine.POSTGRES_18.create(folder);
        TestDatabase back = duckdb().execute("CREATE TABLE t" + columns);
        copy(from, postgres, Mode.CREATE, "t");
        copy(postgres, back, Mode.CREATE, "t");

        assertThat(postgres.query("SELECT u, day, id FROM t ORDER BY 1"))
                .containsExactly(
                        "0|infinity|null", "18446744073709551615|0044-03-15 BC|f0000000-0000-0000-8000-000000000001");
        String all = "SELECT COLUMNS(*)::VARCHAR FROM t ORDER BY 1";
        assertThat(back.query(all)).isEqualTo(from.query(all));
    }

    @Test
    void aValueThatWouldChangeIsRefusedByColumnAndRow() {
        TestDatabase from = duckdb();
        TestDatabase to = duckdb();
        List<String> cases = List.of(
                "INTEGER|1|-1|UINTEGER",
                "INTEGER|255|256|UTINYINT",
                "HUGEINT|1|18446744073709551616|UBIGINT",
                "UHUGEINT|1|340282366920938463463374607431768211455|HUGEINT",
                "DECIMAL(5,3)|1.500|1.505|DECIMAL(5,2)",
                "DOUBLE|1|nan|DECIMAL(5,2)",
                "DECIMAL(5,1)|1.0|1.5|BIGNUM",
                "TIMESTAMP|2000-01-01|1600-01-01|TIMESTAMP_NS",
                "TIMESTAMP_NS|2000-01-01|2000-01-01 00:00:00.000000001|TIMESTAMP",
                "VARCHAR|a|b|ENUM('a')",
                "VARCHAR|{}|{|JSON",
                "VARCHAR|[1]|[1.5]|INTEGER[]");

        for (String each : cases) {
            String[] parts = each.split("\\|", -1);
            from.execute(
                    "CREATE OR REPLACE TABLE t (v " + parts[0] + ")",
                    "INSERT INTO t VALUES ('" + parts[1] + "'), ('" + parts[2] + "')");
            to.execute("CREATE OR REPLACE TABLE t (v " + parts[3] + ")");
            assertFails(Reason.BAD_VALUE, () -> copy(from, to, Mode.APPEND, "t"), "column v, row 2");
            assertThat(to.query("FROM t")).as(each).isEmpty();
        }

        from.execute("CREATE TABLE u (v UNION(n INTEGER, s VARCHAR))");
        assertFails(Reason.SCHEMA_MISMATCH, () -> copy(from, to, Mode.CREATE, "u"), "column v", "UNION");
    }

    @Test
    void anErrorLateInAStreamFailsTheLoad() {
        TestDatabase from = duckdb().execute(
                        "CREATE VIEW v AS SELECT CASE WHEN i < 400000 THEN i ELSE error('late') END AS i FROM range(500000) r(i)");
        TestDatabase to = duckdb();
        try (Source source = from.source();
                Target target = to.target()) {
            SourceTable view = source.describe("v");
            target.prepare();
            assertFails(
                    Reason.DATABASE_ERROR,
                    () -> target.loadWhole(
                            List.of(Loads.table(view, Mode.CREATE)),
                            List.of(Loads.feed(source, view, Split.WHOLE)),
                            1,
                            Loads.METER),
                    "source",
                    "late");
            target.forget();
        }
        assertThat(to.tables()).isEmpty();
    }

    @Test
    void neitherASourceNorAPlanCreatesAFile() {
        Path file = folder.resolve("missing.duckdb");
        TestDatabase from = duckdb().execute("CREATE TABLE t AS SELECT 1 AS n");

        assertFails(Reason.UNUSABLE_DATABASE, () -> plain(file).source(), "no file", "source.url");
        assertThat(new Job(from, plain(file), Loads.Route.WHOLE).plan(Job.append("t")))
                .isNotEmpty();
        assertThat(file).doesNotExist();
        copy(from, plain(file), Mode.CREATE, "t");
        assertThat(plain(file).query("FROM t")).containsExactly("1");
    }

    @Test
    void sourceAndTargetMayBeOneFile() {
        TestDatabase both = plain(folder.resolve("one.duckdb")).execute("CREATE TABLE t AS FROM range(5000)");
        SessionSettings to = both.settings("target", Timeouts.NONE);
        try (Source source = new JdbcPlugin().openSource(both.settings("source", Timeouts.NONE), to.endpoint());
                Target target = both.target()) {
            source.beginSnapshot();
            SourceTable table = source.describe("t");
            target.prepare();
            target.loadWhole(
                    List.of(Loads.table(table, Mode.APPEND)),
                    List.of(Loads.feed(source, table, Split.WHOLE)),
                    1,
                    Loads.METER);
            target.forget();
        }
        assertThat(both.query("SELECT count(*) FROM t")).containsExactly("10000");
    }

    @Test
    void nothingLoadsAnExtensionOrReadsAnotherFile() throws IOException {
        Path other = Files.writeString(folder.resolve("other.txt"), "private");
        TestDatabase from = plain(folder.resolve("from.duckdb"))
                .execute("CREATE VIEW peek AS SELECT content FROM read_text('" + other + "')", """
                CREATE VIEW settings AS SELECT current_setting('autoinstall_known_extensions') AS installs,
                  current_setting('autoload_known_extensions') AS loads, current_setting('access_mode')::VARCHAR AS mode""");
        TestDatabase to = duckdb();

        copy(from, to, Mode.CREATE, "settings");
        assertThat(to.query("FROM settings")).containsExactly("false|false|read_only");
        assertFails(Reason.PERMISSION_DENIED, () -> copy(from, to, Mode.CREATE, "peek"), "enable_external_access");
        assertFails(
                Reason.INVALID_SPEC,
                () -> new TestDatabase(from.url() + ";autoload_known_extensions=true", Optional.empty()).source(),
                "autoload_known_extensions");
        assertFails(
                Reason.INVALID_SPEC,
                () -> new TestDatabase("jdbc:duckdb:sqlite:" + other, Optional.empty()).source(),
                "local DuckDB file");
    }

    @Test
    void parentsAreReplacedInPlaceAndWhatDuckdbCannotDeleteIsRefused() {
        String tables =
                "CREATE TABLE ships (id INTEGER PRIMARY KEY, code VARCHAR UNIQUE, name VARCHAR); CREATE TABLE crew (id INTEGER PRIMARY KEY, ship INTEGER REFERENCES ships)";
        TestDatabase from = duckdb().execute(
                        tables,
                        "INSERT INTO ships VALUES (1, 'a', 'Ada'), (2, 'b', 'Bo')",
                        "INSERT INTO crew VALUES (7, 2)");
        TestDatabase to = duckdb().execute(
                        tables,
                        "INSERT INTO ships VALUES (1, 'a', 'old'), (3, 'c', 'gone')",
                        "INSERT INTO crew VALUES (7, 1), (8, 1)");

        copy(from, to, Mode.REPLACE, "crew", "ships");
        copy(from, to, Mode.UPSERT, "crew", "ships");
        assertThat(to.query("FROM ships ORDER BY 1")).containsExactly("1|a|Ada", "2|b|Bo");
        assertThat(to.query("FROM crew")).containsExactly("7|2");

        from.execute("DELETE FROM crew", "DELETE FROM ships WHERE id = 2");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> copy(from, to, Mode.REPLACE, "crew", "ships"), "earlier job");
        assertThat(to.query("FROM crew")).containsExactly("7|2");
    }

    @Test
    void aLongChainWithinOneTableIsRefusedWhole() {
        TestDatabase from = duckdb().execute(
                        "CREATE TABLE staff AS SELECT i AS id, nullif(i - 1, 0) AS boss FROM range(1, 5001) r(i) ORDER BY hash(i)");
        TestDatabase to =
                duckdb().execute("CREATE TABLE staff (id BIGINT PRIMARY KEY, boss BIGINT REFERENCES staff (id))");

        assertFails(Reason.CONSTRAINT_VIOLATED, () -> copy(from, to, Mode.APPEND, "staff"), "staff", "earlier job");
        assertThat(to.query("FROM staff")).isEmpty();

        from.execute("UPDATE staff SET boss = nullif(1, id)");
        copy(from, to, Mode.APPEND, "staff");
        assertThat(to.query("SELECT count(*) FROM staff WHERE boss = 1")).containsExactly("4999");
    }
}
