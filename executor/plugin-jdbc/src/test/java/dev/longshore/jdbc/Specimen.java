package dev.longshore.jdbc;

import dev.longshore.jdbc.TestDatabase.Engine;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A column type with values for it, in the text that its database reads.
 *
 * @param plain values that every database can hold in some type
 * @param rare values that some can't
 */
record Specimen(Family family, String type, List<String> plain, List<String> rare) {
    /** How two values are compared. */
    enum Family {
        NUMBER,
        FLOAT,
        TEXT,
        BYTES,
        MOMENT,
        CLOCK,
        BITS
    }

    private static final String CATALOG = """
        all          | NUMBER | boolean                  | 0; 1 |
        all          | NUMBER | smallint                 | -32768; 32767 |
        all          | NUMBER | integer                  | -2147483648; 2147483647 |
        all          | NUMBER | bigint                   | -9223372036854775808; 9223372036854775807; 9007199254740993 |
        all          | FLOAT  | double precision         | 4.9e-324; 1.7976931348623157e308; 0.30000000000000004; 2e23 |
        all          | MOMENT | date                     | 0001-01-01; 1582-10-10; 2011-12-30; 9999-12-31 |
        pg h2 duck   | FLOAT  | real                     | 0.1; 3.4028234e38; 1.4e-45; 16777216 | NaN; Infinity; -0
        pg h2 duck   | FLOAT  | double precision         | 0 | NaN; -Infinity; -0
        pg h2 duck   | TEXT   | uuid                     | 00000000-0000-0000-0000-000000000000; ffffffff-ffff-ffff-0fff-ffffffffffff |
        pg h2        | BYTES  | bytea                    | ; 005c0a0d09ff27; 5c4e |
        pg duck      | MOMENT | date                     | 1970-01-01 | infinity; 12345-01-01
        pg duck      | MOMENT | timestamp                | 2021-03-14 02:30:00.000001; 1969-12-31 23:59:59.5 | -infinity; 10000-01-01 00:00:00
        pg h2 duck   | MOMENT | timestamp with time zone | 2021-11-07 01:30:00-03:30; 1582-10-10 01:02:03.000004+05:45; 2040-01-01 00:00:00+00 |
        pg duck      | CLOCK  | time                     | 00:00:00; 23:59:59.999999 | 24:00:00
        pg           | MOMENT | timestamp                | 0001-01-01 00:00:00 | 0044-03-15 12:00:00 BC; 0001-12-31 23:59:59.999999 BC
        pg           | NUMBER | numeric                  | 0; -19.99; 12345678.0000000001 | NaN; Infinity; 1e40; 1e-31
        pg           | NUMBER | numeric(80,40)           | -0.5 | 1e39; 1e-40
        pg           | NUMBER | numeric(3,-2)            | 99900; -100 |
        pg           | NUMBER | numeric(2,5)             | 0.00099 |
        pg           | CLOCK  | interval hour to second  | -838:59:59; -00:00:00.000001; 100:00:00.5 | 839:00:00
        pg           | BITS   | bit(12)                  | 000000000000; 100000000010 |
        pg           | BITS   | bit varying              | 0; 001; 101010101 |
        pg           | TEXT   | char(4)                  | ab; abcd |
        pg           | TEXT   | json                     | {"b": 1,  "b": 1.10}; null |
        pg           | TEXT   | jsonb                    | {"big": 12345678901234567890.123456789}; "é" |
        pg           | TEXT   | integer[]                | {{1,2},{3,NULL}}; [0:1]={7,8}; {} |
        pg           | TEXT   | text[]                   | {"a,b","NULL",NULL,""} |
        pg           | TEXT   | interval                 | 1 mon -3 days 00:00:00.000001 |
        pg           | TEXT   | inet                     | 10.0.0.1; 10.0.0.1/8; ::1 |
        pg           | TEXT   | numrange                 | [1.50,2); empty |
        pg           | TEXT   | timetz                   | 08:15:00+05:45 |
        mysql maria  | NUMBER | tinyint(1)               | -128; 127; 2 |
        mysql maria  | NUMBER | tinyint unsigned         | 255 |
        mysql maria  | NUMBER | mediumint                | -8388608; 8388607 |
        mysql maria  | NUMBER | int(6) unsigned zerofill | 42; 4294967295 |
        mysql maria  | NUMBER | bigint unsigned          | 0; 18446744073709551615 |
        mysql maria  | NUMBER | decimal(65,30)           | -0.5 | 99999999999999999999999999999999999.999999999999999999999999999999
        maria        | NUMBER | decimal(38,38)           | 0.00000000000000000000000000000000000001 |
        mysql maria  | NUMBER | year                     | 0000; 1901; 2155 |
        mysql maria  | FLOAT  | float                    | 0.1; 3.4028234e38; 1.4e-45; 16777215 | -0
        mysql maria  | FLOAT  | double                   | 0 | -0
        mysql maria  | FLOAT  | float(7,2)               | 0.1; -12345.67 |
        mysql maria  | MOMENT | date                     | 1000-01-01 | 0000-00-00; 2016-08-00; 0000-04-09
        mysql maria  | MOMENT | datetime(6)              | 2021-03-14 02:30:00.000001; 9999-12-31 23:59:59.999999 | 0000-00-00 00:00:00
        mysql maria  | MOMENT | timestamp(3)             | 1970-01-01 00:00:01; 2038-01-19 03:14:07.999 | 0000-00-00 00:00:00
        mysql maria  | CLOCK  | time(6)                  | -838:59:59; 838:59:59; -00:00:00.000001; 24:00:00 |
        maria        | CLOCK  | time(6)                  | 00:00:00 | 838:59:59.999999
        mysql maria  | BITS   | bit(1)                   | 0; 1 |
        mysql maria  | BITS   | bit(12)                  | 000000001010; 100001011100 |
        mysql maria  | BITS   | bit(64)                  | 1111111111111111111111111111111111111111111111111111111111111111 |
        mysql maria  | BYTES  | binary(3)                | 000a00; 202020 |
        mysql maria  | BYTES  | longblob                 | ; 005c0a0d09ff27; 5c4e; e45c |
        mysql maria  | TEXT   | enum('2','1','it''s','') | 1; it's; |
        mysql maria  | TEXT   | set('a','b','é')         | ; a,é |
        mysql maria  | TEXT   | json                     | {"a": [1, 0.1, 18446744073709551615, "é"]}; null |
        mysql maria  | TEXT   | varchar(5) charset latin1 | é€ÿ; x |
        mysql maria  | TEXT   | text charset sjis        | 表ソ |
        mysql maria  | TEXT   | char(3) charset utf16    | 😀a |
        maria        | TEXT   | uuid                     | 0f8fad5b-d9cb-469f-a165-70867728950e |
        maria        | TEXT   | inet6                    | ::1; 2001:db8:0:1::ff |
        h2           | NUMBER | tinyint                  | -128; 127 |
        h2           | NUMBER | decfloat                 | 1.25 | 1e100; 1e-100
        h2           | MOMENT | timestamp(9)             | 2021-03-14 02:30:00.000001 | 2020-01-01 00:00:00.000000001; -0043-03-15 00:00:00
        h2           | CLOCK  | time(9)                  | 23:59:59.999999 | 23:59:59.999999999
        h2           | CLOCK  | interval hour(3) to second | -838:59:59; 0:00:00.000001 | 999:00:00
        h2           | TEXT   | enum('x','y')            | y |
        h2           | TEXT   | time with time zone      | 08:15:00+05:45 |
        duck         | NUMBER | ubigint                  | 18446744073709551615 |
        duck         | NUMBER | hugeint                  | -1 | -170141183460469231731687303715884105727
        duck sqlite  | BYTES  | blob                     | ; 005c0a0d09ff27 |
        sqlite       | FLOAT  | real                     | 0 | Infinity
        sqlite       | MOMENT | datetime                 | 2021-03-14 02:30:00.000001 | 2020-01-01 00:00:00.000000001
        """;

    private static final List<String> TEXT_PIECES = List.of(
            "\\", "\\N", "NULL", "\t", "\n", "\r", "\\.", "'", "\"", " ", "😀", "é", "e\u0301", "\uFEFF", "\032", "?",
            "İ");

    /** The generic dialect's database, which lacks many types and keeps only four decimal places of a second. */
    static boolean isLimited(Engine engine) {
        return engine == Engine.FIREBIRD;
    }

    /** Whether even a limited engine holds the plain values. */
    boolean isCommon() {
        return type.matches("boolean|smallint|integer|bigint|date|text( charset utf8mb4)?|varchar.*|bytea|.*blob.*");
    }

    /** All that an engine has, with some sizes and values left to chance. */
    static List<Specimen> of(Engine engine, Random random) {
        List<Specimen> specimens = new ArrayList<>();
        for (String line : CATALOG.lines().toList()) {
            String[] cells = line.split("\\|", -1);
            if (cells[0].contains("all")
                    || Stream.of(cells[0].strip().split(" "))
                            .anyMatch(name -> engine.name()
                                    .startsWith(name.replace("pg", "postgres").toUpperCase(Locale.ROOT)))) {
                specimens.add(new Specimen(
                        Family.valueOf(cells[1].strip()), cells[2].strip(), values(cells[3]), values(cells[4])));
            }
        }
        specimens.add(new Specimen(
                Family.FLOAT,
                "double precision",
                some(() -> Double.toString(Math.scalb(random.nextDouble() - 0.5, random.nextInt(-1000, 1000)))),
                List.of()));
        String unicode = engine.mysql() ? " charset utf8mb4" : "";
        specimens.add(new Specimen(
                Family.TEXT,
                "varchar(" + random.nextInt(20, 300) + ")" + unicode,
                some(() -> text(random)),
                List.of()));
        specimens.add(new Specimen(
                Family.TEXT,
                isLimited(engine) ? "blob sub_type text" : "text" + unicode,
                List.of("", "\\N", " x ", text(random).repeat(2000)),
                engine.name().startsWith("POSTGRES") ? List.of() : List.of("a\0b")));
        if (engine != Engine.SQLITE) {
            int digits = random.nextInt(1, isLimited(engine) ? 19 : 39);
            int scale = random.nextInt(Math.min(digits, 30) + 1);
            BigInteger limit = BigInteger.TEN.pow(digits);
            specimens.add(new Specimen(
                    Family.NUMBER,
                    "decimal(" + digits + "," + scale + ")",
                    some(() -> new BigDecimal(new BigInteger(random.nextInt(130), random).mod(limit), scale)
                            .multiply(BigDecimal.valueOf(random.nextBoolean() ? 1 : -1))
                            .toPlainString()),
                    List.of()));
        }
        Collections.shuffle(specimens, random);
        return specimens;
    }

    private static List<String> values(String cell) {
        return cell.isBlank()
                ? List.of()
                : Stream.of(cell.split(";", -1)).map(String::strip).toList();
    }

    private static List<String> some(Supplier<String> value) {
        return Stream.generate(value).limit(20).toList();
    }

    private static String text(Random random) {
        return random.ints(random.nextInt(5), 0, TEXT_PIECES.size())
                .mapToObj(TEXT_PIECES::get)
                .collect(Collectors.joining());
    }
}
