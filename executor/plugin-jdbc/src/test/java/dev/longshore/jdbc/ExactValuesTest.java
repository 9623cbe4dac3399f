package dev.longshore.jdbc;

import static dev.longshore.jdbc.Loads.assertFails;
import static dev.longshore.jdbc.Loads.load;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.jdbc.Loads.Route;
import dev.longshore.jdbc.TestDatabase.Engine;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A value arrives unchanged or is refused by name, under a time zone and a locale that would show any leak. */
final class ExactValuesTest {
    private static final TimeZone ZONE = TimeZone.getDefault();
    private static final Locale LOCALE = Locale.getDefault();

    @TempDir
    Path folder;

    @BeforeAll
    static void useAwkwardDefaults() {
        TimeZone.setDefault(TimeZone.getTimeZone("America/St_Johns"));
        Locale.setDefault(Locale.forLanguageTag("tr-TR-u-nu-arab"));
    }

    @AfterAll
    static void restoreDefaults() {
        TimeZone.setDefault(ZONE);
        Locale.setDefault(LOCALE);
    }

    @ParameterizedTest
    @CsvSource({"H2,H2", "H2,SQLITE", "SQLITE,H2", "SQLITE,SQLITE"})
    void valuesComeBackFromARoundTrip(Engine first, Engine second) {
        String table =
                "CREATE TABLE t (id int PRIMARY KEY, b boolean, s smallint, l bigint, f real, d float8, v varchar(3), x text,"
                        + " y bytea, day date, clock time, local timestamp, instant timestamptz, u uuid)";
        TestDatabase start = Engine.POSTGRES_15.create(folder).execute(table, """
                INSERT INTO t VALUES
                  (1, true, -32768, -9223372036854775808, 1.1, 4.9e-324, '😀😀😀', E'a\\\\\\t\\n ', '\\x00ff', '0044-03-15 BC',
                   '23:59:59.999999', '2021-03-14 02:30:00.000001', '1582-10-10 01:02:03+05:45', gen_random_uuid()),
                  (2, false, 32767, 9223372036854775807, 'Infinity', 0.1::float8 + 0.2, '', repeat('é', 200000), '', '12345-01-01',
                   '00:00', '1969-12-31 23:59:59.5', '2021-11-07 01:30:00-03:30', '00000000-0000-0000-0000-000000000000')""", "INSERT INTO t (id) VALUES (3)");
        TestDatabase one = first.create(folder);
        TestDatabase two = second.create(folder);
        TestDatabase end = Engine.POSTGRES_18.create(folder).execute(table);

        load(start, one, Mode.CREATE, Route.STAGED, "t");
        load(one, two, Mode.CREATE, Route.WHOLE, "t");
        load(two, end, Mode.CREATE, Route.STAGED, "t");

        String rows = "SELECT t::text FROM t ORDER BY id";
        assertThat(end.query(rows)).hasSize(3).isEqualTo(start.query(rows));
    }

    @Test
    void randomDecimalsKeepEveryDigit() {
        Random random = new Random(7);
        List<BigDecimal> values = Stream.generate(
                        () -> new BigDecimal(new BigInteger(random.nextInt(130), random), random.nextInt(40) - 10))
                .map(value -> random.nextBoolean() ? value : value.negate())
                .limit(3000)
                .toList();
        String rows = IntStream.range(0, values.size())
                .mapToObj(i -> "(" + i + ", " + values.get(i).toPlainString() + ")")
                .collect(Collectors.joining(", "));
        TestDatabase from = Engine.POSTGRES_18
                .create(folder)
                .execute("CREATE TABLE t (id int, n numeric)", "INSERT INTO t VALUES " + rows);
        TestDatabase wide = Engine.POSTGRES_15.create(folder).execute("CREATE TABLE t (id int, n numeric(99,40))");
        TestDatabase sqlite = Engine.SQLITE.create(folder);
        TestDatabase h2 = Engine.H2.create(folder);
        TestDatabase back = Engine.POSTGRES_15.create(folder);

        load(from, wide, Mode.APPEND, Route.WHOLE, "t");
        load(from, sqlite, Mode.CREATE, Route.WHOLE, "t");
        load(from, h2, Mode.CREATE, Route.WHOLE, "t");
        load(h2, back, Mode.CREATE, Route.WHOLE, "t");

        String select = "SELECT n FROM t ORDER BY id";
        assertThat(sqlite.query(select))
                .isEqualTo(values.stream().map(BigDecimal::toPlainString).toList());
        for (TestDatabase database : List.of(wide, back)) {
            assertThat(database.query(select).stream().map(BigDecimal::new))
                    .usingElementComparator(Comparator.naturalOrder())
                    .containsExactlyElementsOf(values);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            POSTGRES_18 | text          | 'ab'                  | 'ab '                   | varchar(2)
            POSTGRES_18 | bigint        | 32767                 | 32768                   | smallint
            POSTGRES_18 | numeric       | 1.50000               | 1.505                   | numeric(5,2)
            POSTGRES_18 | numeric       | 999                   | 1000                    | numeric(5,2)
            POSTGRES_18 | numeric       | 2.0                   | 2.5                     | integer
            POSTGRES_18 | float8        | 0.5                   | 0.1                     | real
            POSTGRES_18 | bigint        | 9007199254740992      | 9007199254740993        | float8
            POSTGRES_18 | timestamp     | 'infinity'            | '2020-01-01 0:0:0.5'    | timestamp(0)
            POSTGRES_18 | time          | '24:00'               | '1:00:00.0001'          | time(3)
            H2          | numeric       | 1.5                   | 1.55                    | NUMERIC(5,1)
            H2          | numeric       | 1                     | 'NaN'                   | DECFLOAT
            H2          | date          | '2020-01-01'          | 'infinity'              | DATE
            H2          | time          | '23:00'               | '24:00'                 | TIME
            H2          | int           | 1                     | NULL                    | INTEGER NOT NULL
            SQLITE      | float8        | 'Infinity'            | 'NaN'                   | REAL
            SQLITE      | float8        | 0                     | '-0'                    | REAL
            SQLITE      | numeric       | 12.25                 | 0.12345678901234567891  | DECIMAL(30,20)
            SQLITE      | text          | 'seven'               | '007'                   | STRING
            SQLITE      | int           | 1                     | NULL                    | INTEGER PRIMARY KEY
            """)
    void aValueThatWouldChangeIsRefusedByPlace(Engine engine, String type, String fits, String unfit, String narrower) {
        TestDatabase from = Engine.POSTGRES_15
                .create(folder)
                .execute(
                        "CREATE TABLE cargo (weight " + type + ")",
                        "INSERT INTO cargo VALUES (" + fits + "), (" + unfit + ")");
        TestDatabase to = engine.create(folder).execute("CREATE TABLE cargo (weight " + narrower + ")");

        assertFails(
                Reason.BAD_VALUE,
                () -> load(from, to, Mode.APPEND, Route.STAGED, "cargo"),
                "cargo",
                "column weight",
                "row 2");
        assertThat(to.query("SELECT * FROM cargo")).isEmpty();
    }

    @Test
    void sqliteValuesOfTheWrongClassAreRefusedOrKept() {
        TestDatabase from = Engine.SQLITE
                .create(folder)
                .execute("CREATE TABLE t (n INTEGER)", "INSERT INTO t VALUES (1), ('x'), (1.5), (x'00')");
        TestDatabase copy = Engine.SQLITE.create(folder);

        load(from, copy, Mode.CREATE, Route.WHOLE, "t");

        assertThat(copy.query("SELECT quote(n) FROM t")).containsExactly("1", "'x'", "1.5", "X'00'");
        assertFails(
                Reason.BAD_VALUE,
                () -> load(from, Engine.H2.create(folder), Mode.CREATE, Route.WHOLE, "t"),
                "column n",
                "row 2");
    }

    @Test
    void h2KeepsItsOwnTypes() {
        TestDatabase from = Engine.H2
                .create(folder)
                .execute(
                        "CREATE TABLE t (a TINYINT, e ENUM('x', 'y'), j JSON, b BINARY(2), c CLOB, z TIMESTAMP(9) WITH TIME ZONE)",
                        "INSERT INTO t VALUES (1, 'y', JSON '{\"a\":1}', X'4142', 'long', '2020-01-01 00:00:00.123456789+05:45')");
        TestDatabase to = Engine.H2.create(folder);

        load(from, to, Mode.REPLACE, Route.WHOLE, "t");
        load(from, to, Mode.REPLACE, Route.WHOLE, "t");

        assertThat(to.query("SELECT * FROM t")).isEqualTo(from.query("SELECT * FROM t"));
        assertFails(
                Reason.BAD_VALUE,
                () -> load(from, Engine.POSTGRES_18.create(folder), Mode.CREATE, Route.WHOLE, "t"),
                "column z");
    }

    @Test
    void sqliteTimesGoIntoTheTypeThatTheyAreWrittenIn() {
        TestDatabase from = Engine.SQLITE
                .create(folder)
                .execute(
                        "CREATE TABLE t (zoned DATETIME, unix DATETIME)",
                        "INSERT INTO t VALUES ('2026-01-01T10:00:00+02:00', 1767254400)");
        TestDatabase to = Engine.POSTGRES_18.create(folder);
        assertFails(
                Reason.BAD_VALUE, () -> load(from, to, Mode.CREATE, Route.WHOLE, "t"), "column zoned", "mapping.types");
        to.execute("CREATE TABLE t (zoned timestamptz, unix bigint)");
        load(from, to, Mode.CREATE, Route.WHOLE, "t");
        assertThat(to.query("SELECT extract(epoch FROM zoned)::bigint, unix FROM t"))
                .containsExactly("1767254400|1767254400");
    }

    @Test
    void h2ArraysTravelAsJson() {
        TestDatabase from = Engine.H2
                .create(folder)
                .execute("CREATE TABLE t (a VARCHAR ARRAY)", "INSERT INTO t VALUES (ARRAY['a, b', NULL]), (NULL)");
        TestDatabase to = Engine.H2.create(folder);
        load(from, to, Mode.CREATE, Route.WHOLE, "t");
        assertThat(to.query("SELECT a FROM t")).containsExactly("[\"a, b\",null]", "null");
    }

    @Test
    void tablesThatSqliteWouldTakeForOneAreRefused() {
        TestDatabase from =
                Engine.H2.create(folder).execute("CREATE TABLE ships (id INTEGER)", "CREATE TABLE Ships (id INTEGER)");
        assertFails(
                Reason.SCHEMA_MISMATCH,
                () -> load(from, Engine.SQLITE.create(folder), Mode.REPLACE, Route.WHOLE, "ships", "Ships"),
                "Ships");
    }

    @Test
    void aTypeThatCannotBeCarriedIsRefusedByName() {
        TestDatabase from = Engine.H2.create(folder).execute("CREATE TABLE t (span JAVA_OBJECT)");
        assertFails(
                Reason.SCHEMA_MISMATCH,
                () -> load(from, Engine.SQLITE.create(folder), Mode.CREATE, Route.WHOLE, "t"),
                "span",
                "JAVA_OBJECT");
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdbc:h2:", "jdbc:sqlite:"})
    void aSourceNeverCreatesItsFile(String scheme) {
        TestDatabase missing = new TestDatabase(scheme + folder.resolve("missing"), Optional.empty());
        assertFails(Reason.UNUSABLE_DATABASE, missing::source, "source.url");
        assertThat(folder).isEmptyDirectory();
    }
}
