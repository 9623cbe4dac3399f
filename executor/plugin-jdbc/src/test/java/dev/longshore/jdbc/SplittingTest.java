package dev.longshore.jdbc;

import static dev.longshore.jdbc.Loads.EPOCH;
import static dev.longshore.jdbc.Loads.METER;
import static dev.longshore.jdbc.Loads.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.SplitRule;
import dev.longshore.protocol.SplitRule.Strategy;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import dev.longshore.spi.Estimate;
import dev.longshore.spi.RowWriter;
import dev.longshore.spi.Source;
import dev.longshore.spi.SourceTable;
import dev.longshore.spi.Target;
import dev.longshore.spi.TargetTable;
import dev.longshore.spi.ValueWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every table here begins with a unique integer {@code n}, by which the rows of a split are recognised. */
@ParameterizedClass
@ValueSource(ints = {15, 18})
final class SplittingTest {
    private static final String TYPES = """
            CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
            CREATE TYPE mood AS ENUM ('sad', 'ok', 'glad'); CREATE TYPE pair AS (a int, b int);
            CREATE DOMAIN positive AS int CHECK (VALUE > 0);
            CREATE SCHEMA hidden; CREATE EXTENSION citext SCHEMA hidden;
            CREATE ACCESS METHOD other TYPE TABLE HANDLER heap_tableam_handler""";

    /** A column's type, a value made of the random {@code r} and the row's number {@code g}, and awkward values. */
    record Kind(String type, String usual, List<String> awkward) {
        Kind(String type, String usual, String... awkward) {
            this(type, usual, List.of(awkward));
        }
    }

    private static final Map<Integer, PostgresDatabase> DATABASES = new HashMap<>();

    private final int version;
    private final PostgresDatabase database;
    private final TestDatabase from;

    SplittingTest(int version) {
        this.version = version;
        database = DATABASES.computeIfAbsent(version, unused -> {
            PostgresDatabase created =
                    PostgresServer.shared(version).createDatabase("TEMPLATE template0 ENCODING 'UTF8'");
            TestDatabase.of(created).execute(TYPES);
            return created;
        });
        from = TestDatabase.of(database).execute("DROP TABLE IF EXISTS t CASCADE");
    }

    static Stream<Kind> kinds() {
        String words =
                "(ARRAY['a', 'B', 'b', 'Z', '_', 'é', 'E', 'Ö', '''', '\\', '%', ' ', '港', '?', '{'])[g % 15 + 1] || (r * 40)::int";
        return Stream.of(
                new Kind(
                        "bigint",
                        "r * 2000 - 1000",
                        "-9223372036854775808",
                        "-9223372036854775807",
                        "9007199254740993",
                        "9223372036854775807"),
                new Kind("positive", "1 + r * 100000", "2147483647"),
                new Kind("numeric(6,2)", "-0.25"),
                new Kind("int", "NULL"),
                new Kind(
                        "numeric",
                        "r / 3",
                        "NaN",
                        "Infinity",
                        "-Infinity",
                        "9e131071",
                        "-9e131071",
                        "1e-9000",
                        "1.0",
                        "1.00"),
                new Kind("real", "r", "NaN", "Infinity", "-Infinity", "-0", "0", "0.1", "3.4e38", "1e-45"),
                new Kind(
                        "float8",
                        "1 + g * 2.3e-16",
                        "NaN",
                        "1.7976931348623157e308",
                        "-1.7976931348623157e308",
                        "5e-324"),
                new Kind(
                        "date",
                        "DATE '2020-01-01' + (r * 900)::int",
                        "infinity",
                        "-infinity",
                        "4713-01-01 BC",
                        "5874897-12-31"),
                new Kind(
                        "timestamp",
                        "TIMESTAMP '2020-01-01' + r * INTERVAL '1 ms'",
                        "infinity",
                        "0044-03-15 BC",
                        "294276-12-31 23:59:59.999999"),
                new Kind(
                        "timestamptz",
                        "TIMESTAMPTZ '2020-10-25 00:00Z' + r * INTERVAL '3 h'",
                        "-infinity",
                        "1800-01-01 00:00Z"),
                new Kind("time", "TIME '00:00' + r * INTERVAL '1 day'", "24:00"),
                new Kind("interval", "r * INTERVAL '40 days'", "1 mon", "30 days", "-1 mon +2 days"),
                new Kind("text COLLATE loose", words, "", "x".repeat(300), "'; --", "\\'", "a\nb"),
                new Kind("varchar(9) COLLATE \"und-x-icu\"", words, ""),
                new Kind("char(6)", words, "", "a\t"),
                new Kind("text", "repeat('x', 300) || g"),
                new Kind("hidden.citext", words),
                new Kind("bytea", "decode(md5(r::text), 'hex')", "", "\\x00", "\\x27"),
                new Kind("uuid", "md5(r::text)"),
                new Kind("boolean", "r < 0.3"),
                new Kind("mood", "(ARRAY['sad', 'ok', 'glad'])[g % 3 + 1]"),
                new Kind("int[]", "ARRAY[g % 7, g]", "{}", "{NULL}"),
                new Kind("pair", "ROW(g % 5, g)", "(,)"));
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void splitsTileATableAndItsView(Kind kind) {
        Random random = new Random(31L * kind.type().hashCode() + version);
        from.execute(
                "CREATE TABLE t (n serial, \"the \"\"key\"\"?\" " + kind.type() + "); CREATE VIEW v AS TABLE t",
                "SELECT setseed(" + random.nextDouble() + ")",
                "INSERT INTO t SELECT nextval('t_n_seq'), CASE WHEN g % 7 > 0 THEN (" + kind.usual() + ")::"
                        + kind.type().replaceFirst(" COLLATE.*", "")
                        + " END FROM (SELECT g, random() r FROM generate_series(1, 600) g) s",
                kind.awkward().stream()
                        .map(value -> "INSERT INTO t VALUES (DEFAULT, '" + value.replace("'", "''") + "');")
                        .map(insert -> insert.repeat(1 + random.nextInt(30)))
                        .collect(Collectors.joining()));
        List<Integer> all = numbers("SELECT n FROM t ORDER BY n");
        try (Source source = from.source()) {
            source.beginSnapshot();
            from.execute("DELETE FROM t WHERE n % 2 = 0");
            for (Strategy strategy : Strategy.values()) {
                SourceTable table = source.describe(strategy == Strategy.AUTO || random.nextBoolean() ? "v" : "t");
                Cut cut = source.cut(table, new SplitRule(strategy, "the \"key\"?"), 2 + random.nextInt(30));
                assertThat(cut.method()).isEqualTo(Cut.Method.COLUMN);
                for (int widest : new int[] {1, cut.slices()}) {
                    List<Integer> seen = new ArrayList<>();
                    for (int first = 0; first < cut.slices(); ) {
                        int end = Math.min(cut.slices(), first + 1 + random.nextInt(widest));
                        seen.addAll(read(source, table, cut.split(first, end)));
                        first = end;
                    }
                    Collections.sort(seen);
                    assertThat(seen).as("%s", cut).isEqualTo(all);
                }
            }
        }
    }

    @Test
    void conditionCutsTheWholeBigintRangeEvenly() {
        from.execute(
                "CREATE TABLE t AS SELECT g AS n, (g * 2::numeric ^ 56)::bigint AS k FROM generate_series(-128, 127) g");
        assertThat(cut("t", Strategy.CONDITION, "k", 4).bounds())
                .containsExactly("-4611686018427387904", "0", "4611686018427387904");
    }

    @Test
    void countFollowsTheRowsAndConditionTheValues() {
        from.execute(
                "CREATE TABLE t (n int PRIMARY KEY); INSERT INTO t SELECT g FROM generate_series(0, 999) g WHERE g < 500 OR g % 5 < 3");
        assertThat(cut("t", Strategy.COUNT, "", 2).bounds()).containsExactly("400");
        assertThat(cut("t", Strategy.CONDITION, "", 2).bounds()).containsExactly("499");
        assertThat(cut("t", Strategy.COUNT, "", 2).nullSlice()).isFalse();
    }

    @Test
    void skewedKeysGetEvenSlicesWithTruthfulWeights() {
        from.execute("""
                CREATE UNLOGGED TABLE t AS SELECT g AS n, CASE WHEN g % 100 = 0 THEN g * 100 ELSE g END AS k,
                   repeat('x', 200) AS filler
                FROM generate_series(1, 100000) g""", "CREATE VIEW v AS TABLE t");
        for (String name : List.of("t", "v")) {
            try (Source source = from.source()) {
                SourceTable table = source.describe(name);
                SplitRule rule = new SplitRule(Strategy.CONDITION, "k");
                double bytesPerRow = source.estimate(table, rule).bytes() / 100_000.0;
                Cut cut = source.cut(table, rule, 8);
                for (int slice = 0; slice < cut.slices(); slice++) {
                    int rows = read(source, table, cut.split(slice, slice + 1)).size();
                    assertThat(rows).as("%s", cut).isLessThan(100_000 / 8 * 3 / 2);
                    assertThat(cut.estimatedBytes().get(slice) / bytesPerRow)
                            .isBetween(rows * 0.8 - 200, rows * 1.2 + 200);
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"COUNT", "CONDITION"})
    void aHeavyValueHasASliceToItself(Strategy strategy) {
        from.execute(
                "CREATE TABLE t AS SELECT g AS n, CASE WHEN g % 2 = 0 THEN 333 ELSE g END AS k FROM generate_series(1, 2000) g");
        assertThat(cut("t", strategy, "k", 8).bounds()).containsSequence("333", "335");
    }

    @ParameterizedTest
    @EnumSource(names = {"COUNT", "CONDITION"})
    void anEmptyTableIsOneSlice(Strategy strategy) {
        from.execute("CREATE TABLE t (n int PRIMARY KEY)");
        assertThat(cut("t", strategy, "", 8).split(0, 1)).isEqualTo(Split.WHOLE);
    }

    @Test
    void autoTakesPagesThenTheKeyThenOneReader() {
        from.execute("CREATE TABLE t (n int, k int, PRIMARY KEY (k, n)); CREATE VIEW v AS TABLE t");
        assertThat(estimate("t", "").splitNote()).isEqualTo("page ranges");
        assertThat(estimate("v", "").splitNote()).contains("one reader", "split.column");
        assertThat(estimate("v", "N").splitNote()).isEqualTo("ranges of n");
        from.execute("ALTER TABLE t SET ACCESS METHOD other");
        assertThat(estimate("t", "").splitNote()).isEqualTo("ranges of k");
        from.execute("ALTER TABLE t DROP CONSTRAINT t_pkey");
        assertThat(estimate("t", "").splittable()).isFalse();
    }

    @Test
    void aColumnThatIsMissingOrHasNoOrderIsRefusedByName() {
        from.execute("CREATE TABLE t (n int, doc json, docs json[], area box, \"Ab\" int, \"aB\" int)");
        assertFails(Reason.SCHEMA_MISMATCH, () -> estimate("t", "nope"), "Table t", "nope", "no such column");
        assertFails(Reason.SCHEMA_MISMATCH, () -> estimate("t", "ab"), "ab", "letter case");
        for (String column : List.of("doc", "docs", "area")) {
            assertFails(Reason.SCHEMA_MISMATCH, () -> estimate("t", column), "column " + column, "no order");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT n FROM t WHERE random() < 0.5                   | random()
            SELECT n FROM t WHERE at < now()                       | now()
            SELECT n FROM t WHERE at < current_date                | current_date
            SELECT n FROM t WHERE age(at) > '1 day'                | age()
            SELECT n FROM t WHERE n = ANY (SELECT n FROM t LIMIT 5) | LIMIT
            SELECT n FROM t OFFSET 5                               | OFFSET
            SELECT DISTINCT ON (at) n FROM t                       | DISTINCT ON
            SELECT row_number() OVER () AS n FROM t                | window
            SELECT n FROM t TABLESAMPLE SYSTEM (50)                | TABLESAMPLE
            SELECT sum(n::float8) AS n FROM t GROUP BY at          | sum()
            SELECT recent(t) AS n FROM t                           | recent()
            SELECT last_value AS n FROM t, t_n_seq                 | t_n_seq
            SELECT n, sum(n), to_char(max(at), 'YY') FROM t GROUP BY n |
            SELECT a.n, b.at::date FROM t a JOIN t b USING (n) ORDER BY 1 |
            """)
    void aViewThatMayDifferBetweenReadersGetsOne(String query, @Nullable String doubt) {
        from.execute(
                "CREATE TABLE t (n serial, at timestamptz); INSERT INTO t (at) SELECT '2020-01-01' FROM generate_series(1, 50)",
                "CREATE FUNCTION recent(t) RETURNS int STABLE RETURN ($1.at > now())::int",
                "CREATE VIEW inner_view AS " + query,
                "CREATE VIEW v AS TABLE inner_view");
        assertThat(estimate("v", "n").splitNote()).contains(doubt == null ? "ranges of n" : doubt);
        assertThat(cut("v", Strategy.COUNT, "n", 4).slices() > 1).isEqualTo(doubt == null);
    }

    @Test
    void aNewCollationBetweenSplitsIsNoticed() {
        from.execute("CREATE TABLE t AS SELECT g AS n, chr(65 + g) COLLATE \"C\" AS k FROM generate_series(1, 50) g");
        try (Source source = from.source()) {
            source.beginSnapshot();
            SourceTable table = source.describe("t");
            Cut cut = source.cut(table, new SplitRule(Strategy.COUNT, "k"), 2);
            read(source, table, cut.split(0, 2));
            from.execute("ALTER TABLE t ALTER k TYPE text COLLATE loose");
            assertFails(Reason.SOURCE_CHANGED, () -> read(source, table, cut.split(2, 3)), "table t");
        }
    }

    @Test
    void aCutByTextSurvivesItsStayInTheTarget() {
        from.execute(
                "CREATE TABLE t (n int, k text) PARTITION BY HASH (n)",
                "CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0)",
                "CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1)",
                "INSERT INTO t SELECT g, '''\\\"港' || nullif(g % 50, 0) FROM generate_series(1, 900) g");
        PostgresDatabase copy = database.server().createDatabase();
        try (Source source = from.source();
                Target target = TestDatabase.of(copy).target()) {
            SourceTable table = source.describe("t");
            TargetTable into = Loads.table(table, Mode.CREATE);
            target.prepare();
            target.stage(into, EPOCH, source.cut(table, new SplitRule(Strategy.CONDITION, "k"), 5), METER);
            Cut stored = target.committed("t", EPOCH).orElseThrow().cut();
            assertThat(stored.slices()).isEqualTo(6);
            for (int slice = 0; slice < stored.slices(); slice++) {
                Split split = stored.split(slice, slice + 1);
                target.write(into, EPOCH, split, Loads.feed(source, table, split), METER);
            }
            target.publish(List.of("t"), EPOCH, METER);
        }
        assertThat(copy.checksum("t")).isEqualTo(database.checksum("t"));
    }

    private Estimate estimate(String name, String column) {
        try (Source source = from.source()) {
            return source.estimate(source.describe(name), new SplitRule(Strategy.AUTO, column));
        }
    }

    private Cut cut(String name, Strategy strategy, String column, int slices) {
        try (Source source = from.source()) {
            return source.cut(source.describe(name), new SplitRule(strategy, column), slices);
        }
    }

    private List<Integer> numbers(String sql) {
        return from.query(sql).stream().map(Integer::valueOf).toList();
    }

    /** The first column of the split's rows. */
    private static List<Integer> read(Source source, SourceTable table, Split split) {
        List<Integer> numbers = new ArrayList<>();
        RowWriter rows = new RowWriter() {
            @Override
            public ValueWriter column(int index) {
                return new ValueWriter() {
                    @Override
                    public void writeNull() {}

                    @Override
                    public boolean takesEncoded(String format) {
                        return true;
                    }

                    @Override
                    public void writeEncoded(byte[] bytes, int offset, int length) {
                        if (index == 0) {
                            numbers.add(ByteBuffer.wrap(bytes).getInt(offset));
                        }
                    }
                };
            }

            @Override
            public void endRow() {}
        };
        source.read(table, split, () -> rows, METER);
        return numbers;
    }
}
