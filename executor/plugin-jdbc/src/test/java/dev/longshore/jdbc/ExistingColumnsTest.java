package dev.longshore.jdbc;

import static dev.longshore.jdbc.Loads.assertFails;
import static dev.longshore.jdbc.Loads.load;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.longshore.jdbc.Loads.Route;
import dev.longshore.jdbc.TestDatabase.Engine;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Values into columns that the user made, whose servers would round, pad, reorder or guess. */
final class ExistingColumnsTest {
    @TempDir
    static Path folder;

    /** The source's type, the target's, a value that fits, how the target shows it, and one that doesn't fit. */
    private static final String INTO_MYSQL = """
        int         | tinyint unsigned          | 255 | 255 | -1
        int         | mediumint                 | 8388607 | 8388607 | 8388608
        numeric     | bigint unsigned           | 18446744073709551615.00 | 18446744073709551615 | 18446744073709551616
        int         | year                      | 0 | 0000 | 70
        numeric     | decimal(5,2) unsigned     | 1.500 | 1.50 | -1
        float8      | double(8,2)               | 0.25 | 0.25 | 0.125
        float8      | double(4,2)               | 99.5 | 99.50 | 100
        text        | char(3)                   | 'a b' | a b | 'a '
        text        | varchar(3) charset latin1 | 'é€' | é€ | '港'
        text        | varchar(3) charset koi8r  | 'да' | да | 'é'
        text        | text charset utf8mb3      | '港' | 港 | '😀'
        text        | tinytext                  | 'é' | é | repeat('é', 127) + '  '
        text        | enum('a','b')             | 'b' | b | 'A'
        text        | set('a','b')              | 'a,b' | a,b | 'b,a'
        bytea       | binary(2)                 | 'ab' | ab | 'a'
        uuid        | binary(16)                | '30313233-3435-3637-3839-616263646566' | 0123456789abcdef | -
        timestamptz | timestamp null            | '2020-01-01 00:00+01' | 2019-12-31 23:00:00 | '2200-01-01'
        timestamp   | datetime                  | '2020-01-01' | 2020-01-01 00:00:00 | '2020-01-01 00:00:00.5'
        interval    | time                      | '-100:00' | -100:00:00 | '1 day'
        """;

    private static final String INTO_POSTGRES = """
        bit(8)      | smallint  | b'11111111' | 255 | -
        bit(16)     | smallint  | b'1' | 1 | b'1000000000000000'
        bit(2)      | boolean   | b'1' | true | b'10'
        bit(12)     | bytea     | b'100000000010' | \\x0802 | -
        tinyint(1)  | boolean   | 0 | false | 2
        datetime    | date      | '2020-02-29' | 2020-02-29 | '2020-02-29 00:00:01'
        date        | timestamp | '0001-01-01' | 0001-01-01 00:00:00 | '0000-00-00'
        varbinary(16) | uuid    | x'000102030405060708090a0b0c0d0e0f' | 00010203-0405-0607-0809-0a0b0c0d0e0f | x'00'
        time        | time      | '24:00:00' | 24:00:00 | '-00:00:01'
        time(6)     | interval  | '-838:59:58.5' | -838:59:58.5 | -
        text        | jsonb     | '{"b":1.10,"a":null}' | {"a": null, "b": 1.10} | '{"a":1,"a":2}'
        json        | json      | '[1, 2]' | [1, 2] | -
        text        | int[]     | '{1,NULL}' | {1,NULL} | '{1,x}'
        text        | inet      | '10.0.0.1/8' | 10.0.0.1/8 | '10.0.0.256'
        text        | name      | 'a' | a | repeat('x', 64)
        text charset cp1250 | text | x'8a' | Š | x'81'
        text charset utf8mb4 | text | 'a' | a | x'eda080'
        """;

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void mysqlColumnsTakeWhatFitsAndRefuseTheRest(Engine engine) {
        String json = engine == Engine.MYSQL
                ? "text | json | '{\"b\":1,\"a\":0.1}' | {\"a\": 0.1, \"b\": 1} | '[0.12345678901234567890]'"
                : "";
        check(Engine.POSTGRES_18, engine, INTO_MYSQL + json, "CAST(%s AS CHAR)");
    }

    @Test
    void postgresColumnsTakeWhatFitsAndRefuseTheRest() {
        check(Engine.MARIADB, Engine.POSTGRES_18, INTO_POSTGRES, "%s::text");
    }

    private static void check(Engine source, Engine target, String cases, String shown) {
        List<String[]> lines = cases.lines()
                .map(line -> Stream.of(line.split("\\|", -1))
                        .map(cell -> cell.strip().replace(" + ", " || "))
                        .toArray(String[]::new))
                .toList();
        TestDatabase from = source.create(folder)
                .execute(
                        "CREATE TABLE fits (" + join(lines, "c%s %s", 0) + ")",
                        "INSERT INTO fits VALUES (" + join(lines, "%2$s", 2) + ")");
        TestDatabase to = target.create(folder).execute("CREATE TABLE fits (" + join(lines, "c%s %s", 1) + ")");
        load(from, to, Mode.APPEND, Route.STAGED, "fits");
        assertThat(to.query("SELECT " + join(lines, shown.formatted("c%s"), 0) + " FROM fits"))
                .containsExactly(lines.stream().map(line -> line[3]).collect(Collectors.joining("|")));
        for (int i = 0; i < lines.size(); i++) {
            String[] line = lines.get(i);
            String table = "unfit" + i;
            if (!line[4].equals("-")) {
                from.execute(
                        "CREATE TABLE " + table + " (weight " + line[0] + ")",
                        "INSERT INTO " + table + " VALUES (" + line[2] + "), (" + line[4] + ")");
                to.execute("CREATE TABLE " + table + " (weight " + line[1] + ")");
                assertThatThrownBy(
                                () -> load(from, to, Mode.APPEND, Route.WHOLE, table), "%s into %s", line[4], line[1])
                        .hasMessageContainingAll(table, "column weight")
                        .hasMessageFindingMatch("(row|line) 2");
                assertThat(to.query("SELECT 1 FROM " + table)).isEmpty();
            }
        }
    }

    private static String join(List<String[]> lines, String format, int cell) {
        return IntStream.range(0, lines.size())
                .mapToObj(i -> format.formatted(i, lines.get(i)[cell]))
                .collect(Collectors.joining(", "));
    }

    @Test
    void postgresTypesComeBackFromMysqlAsTheyWere() {
        String types =
                "CREATE TYPE pair AS (a int, b text); CREATE TABLE t (id uuid PRIMARY KEY, a text[], i interval, p pair, r tstzrange,"
                        + " j jsonb, y bytea, z timestamptz, d date, f real, b boolean, v varbit, n numeric(9,2), c time)";
        TestDatabase start =
                Engine.POSTGRES_15.create(folder).execute(types, """
            INSERT INTO t VALUES (gen_random_uuid(), ARRAY[E'a\\t\\\\', NULL], '1 mon -1 s', (NULL, NULL), '[2020-01-01,)', '{"a": 1.0}', '\\x005c',
              '2020-01-01 00:00:00.5+03', '0001-01-01', 0.1, true, '001', -0.5, '24:00')""", "INSERT INTO t VALUES (gen_random_uuid())");
        TestDatabase between = Engine.MYSQL.create(folder);
        TestDatabase end = Engine.POSTGRES_18.create(folder).execute(types);
        load(start, between, Mode.CREATE, Route.WHOLE, "t");
        load(between, end, Mode.CREATE, Route.STAGED, "t");
        String rows = "SELECT t::text FROM t ORDER BY id";
        assertThat(end.query(rows)).hasSize(2).isEqualTo(start.query(rows));
    }

    @Test
    void aParserThatWouldRoundIsGivenNoText() {
        TestDatabase from = Engine.H2.create(folder).execute("CREATE TABLE t (prices varchar)");
        TestDatabase to = Engine.POSTGRES_18.create(folder);
        for (String type : List.of("numeric(5,2)[]", "real[]", "money")) {
            to.execute("DROP TABLE IF EXISTS t", "CREATE TABLE t (prices " + type + ")");
            assertFails(Reason.SCHEMA_MISMATCH, () -> load(from, to, Mode.APPEND, Route.WHOLE, "t"), "prices");
        }
    }
}
