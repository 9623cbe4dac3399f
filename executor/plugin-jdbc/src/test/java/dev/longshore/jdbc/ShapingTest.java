package dev.longshore.jdbc;

import static dev.longshore.jdbc.Job.append;
import static dev.longshore.jdbc.Job.upsert;
import static dev.longshore.jdbc.Loads.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.jdbc.TestDatabase.Engine;
import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Publication;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Receipt;
import dev.longshore.spi.Increment;
import dev.longshore.spi.Source;
import dev.longshore.spi.Target;
import dev.longshore.spi.TargetTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

final class ShapingTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES_18", "H2", "SQLITE", "MARIADB", "MYSQL", "DUCKDB"})
    void columnsThatPassThroughStepsKeepTheirTypes(Engine engine) {
        TestDatabase from = Engine.H2
                .create(folder)
                .execute(
                        "CREATE TABLE t (d DATE, ts TIMESTAMP(3), b BOOLEAN, bytes VARBINARY, n NUMERIC(9, 2))",
                        "INSERT INTO t VALUES ('2020-01-02', '2020-01-02 03:04:05.678', TRUE, X'00ff', 1.50)");
        TestDatabase plain = engine.create(folder);
        TestDatabase stepped = engine.create(folder);
        new Job(from, plain, Loads.Route.STAGED).run(append("t"));
        new Job(from, stepped, Loads.Route.STAGED)
                .run(append("t")
                        .transformed("SELECT * FROM input", "with own as (select * from input) select * from own"));
        try (Source expected = plain.source();
                Source found = stepped.source()) {
            assertThat(found.describe("t").shape())
                    .isEqualTo(expected.describe("t").shape());
        }
        assertThat(stepped.query("SELECT d, ts, n FROM t")).hasSize(1).isEqualTo(plain.query("SELECT d, ts, n FROM t"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        CAST('2026-01-01 10:11:12.7' AS DATETIME(1)) | TIMESTAMP NULL
        CONCAT('2026-01-01 10:11:12')                | DATE
        CONCAT('2026-01-01 10:11:12.7')              | DATETIME
        """)
    void aStepsValueIsNeverRoundedIntoAnotherKind(String value, String type) {
        TestDatabase from = Engine.H2.create(folder).execute("CREATE TABLE t (id INTEGER)", "INSERT INTO t VALUES (1)");
        Job job = new Job(
                from, Engine.MYSQL.create(folder).execute("CREATE TABLE t (v " + type + ")"), Loads.Route.STAGED);
        assertFails(
                Reason.BAD_VALUE,
                () -> job.run(append("t").transformed("SELECT " + value + " AS v FROM input")),
                "column v");
    }

    @ParameterizedTest
    @MethodSource("dev.longshore.jdbc.TestDatabase$Engine#chosen")
    void aSplitOfSeveralSlicesGetsItsReceipt(Engine engine) {
        TestDatabase from = Engine.H2.create(folder).execute("CREATE TABLE t (id INTEGER)");
        Cut cut = new Cut(Cut.Method.PAGES, "", false, List.of("1", "2"), List.of(1L, 1L, 1L));
        try (Source source = from.source();
                Target target = engine.create(folder).target()) {
            TargetTable table = append("t").of(source);
            target.prepare();
            target.stage(table, Loads.EPOCH, cut, Loads.METER);
            target.write(table, Loads.EPOCH, cut.split(0, 3), sink -> 0, Loads.METER);
            assertThat(target.committed("t", Loads.EPOCH).orElseThrow().receipts())
                    .containsExactly(new Receipt(0, 3, 0, 0));
        }
    }

    @ParameterizedTest
    @CsvSource({"SQLITE, WHOLE", "SQLITE, STAGED", "MARIADB, STAGED"})
    void aWatermarkDoesNotOutliveItsTable(Engine engine, Loads.Route route) {
        TestDatabase from =
                Engine.H2.create(folder).execute("CREATE TABLE t (id INTEGER PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        Job job = new Job(from, engine.create(folder), route);
        job.run(upsert("t").advancing(new Increment("a", "id", Optional.empty(), Optional.of("1"))));
        job.to().execute("DROP TABLE t");
        job.run(append("t"));
        try (Target target = job.to().target()) {
            assertThat(target.watermark("t", "a")).isEmpty();
        }
    }

    private Job intoPostgres(String... target) {
        TestDatabase from = Engine.H2
                .create(folder)
                .execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER)", "INSERT INTO t VALUES (1, 5), (2, -5)");
        return new Job(from, Engine.POSTGRES_15.create(folder).execute(target), Loads.Route.STAGED);
    }

    @Test
    void aKeyMayBeOneThatAStepMakes() {
        Job job = intoPostgres();
        Job.Load entry = upsert("t").by("k").transformed("SELECT 1 AS k, max(v) AS most FROM input");
        job.run(entry);
        job.run(entry);
        assertThat(job.to().query("SELECT * FROM t")).containsExactly("1|5");
    }

    @Test
    void aStepWhoseTypesTheTableCannotTakeIsRefusedWhilePlanning() {
        Job job = intoPostgres("CREATE TABLE t (id int, v date)");
        assertFails(
                Reason.INVALID_SPEC,
                () -> job.plan(append("t").transformed("SELECT id, v::text FROM input")),
                "transform[0]",
                "date");
        assertFails(
                Reason.SCHEMA_MISMATCH,
                () -> job.plan(append("t").transformed("SELECT id::text FROM input")),
                "column id");
    }

    @Test
    void anUpsertMovesARowToItsNewPartition() {
        Job job = intoPostgres();
        job.run(upsert("t").partitionedBy("v"));
        job.from().execute("UPDATE t SET v = 6 WHERE id = 1");
        job.run(upsert("t").partitionedBy("v"));
        assertThat(job.to()
                        .query("SELECT id, v, tableoid::regclass::text LIKE 't_' || abs(v) || '%' FROM t ORDER BY id"))
                .containsExactly("1|6|t", "2|-5|t");
    }

    @Test
    void aDeferredConstraintRejectsItsRow() {
        Job job = intoPostgres(
                "CREATE TABLE p (v int PRIMARY KEY)",
                "INSERT INTO p VALUES (5)",
                "CREATE TABLE t (id int, v int REFERENCES p DEFERRABLE INITIALLY DEFERRED)");
        assertThat(job.run(append("t").rejecting(1)))
                .extracting(Publication::rejectedRows)
                .containsExactly(1L);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES_18", "MARIADB"})
    void anIncrementalLoadRejectsARowOnce(Engine engine) {
        TestDatabase from = Engine.H2
                .create(folder)
                .execute(
                        "CREATE TABLE t (id INTEGER, v VARCHAR(9))", "INSERT INTO t VALUES (1, 'ok'), (2, 'too long')");
        TestDatabase to = engine.create(folder).execute("CREATE TABLE t (id INTEGER, v VARCHAR(3))");
        Job job = new Job(from, to, Loads.Route.STAGED);
        Job.Load entry = append("t").by("id").rejecting(1);
        job.run(entry.advancing(new Increment("a", "id", Optional.empty(), Optional.of("2"))));
        from.execute("INSERT INTO t VALUES (2, 'TOO LONG')");
        assertThat(job.run(entry.advancing(new Increment("a", "id", Optional.of("2"), Optional.of("2")))))
                .extracting(Publication::rejectedRows)
                .containsExactly(1L);
        assertThat(to.query("SELECT reason FROM _longshore_rejects")).hasSize(2);
    }
}
