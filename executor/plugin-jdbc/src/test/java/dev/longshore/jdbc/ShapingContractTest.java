package dev.longshore.jdbc;

import static dev.longshore.jdbc.Job.append;
import static dev.longshore.jdbc.Job.replace;
import static dev.longshore.jdbc.Job.replacePartitions;
import static dev.longshore.jdbc.Job.upsert;
import static dev.longshore.jdbc.Loads.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.longshore.jdbc.Job.Load;
import dev.longshore.jdbc.TestDatabase.Engine;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Publication;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.WriteRule;
import dev.longshore.spi.Increment;
import dev.longshore.spi.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What every target does between staging and its table: transforms, rejects, new columns, partitions and watermarks. */
@ParameterizedClass
@MethodSource("dev.longshore.jdbc.ModesContractTest#everyTarget")
final class ShapingContractTest {
    private static final String SHIPS = "CREATE TABLE ships (id INTEGER PRIMARY KEY, name VARCHAR(20), dock INTEGER)";
    private static final String ALL = "SELECT * FROM ships ORDER BY id";
    private static final String REJECTS = "SELECT reason, row_data FROM _longshore_rejects";

    private final Engine engine;
    private final Loads.Route route;
    private TestDatabase from;
    private TestDatabase to;
    private Job job;

    ShapingContractTest(Engine engine, Loads.Route route) {
        this.engine = engine;
        this.route = route;
    }

    @BeforeEach
    void createDatabases(@TempDir Path folder) {
        from = Engine.H2
                .create(folder)
                .execute(SHIPS, "INSERT INTO ships VALUES (1, 'Ada', 7), (2, 'Bo', 7), (3, 'Cyrus', 8)");
        to = engine.create(folder);
        job = new Job(from, to, route);
    }

    @AfterEach
    void onlySharedTablesAreLeft() {
        assertThat(to.tables()).noneMatch(name -> name.contains(TestDatabase.OWNER));
    }

    private boolean refusesTransforms() {
        if (engine == Engine.FIREBIRD) {
            assertFails(
                    Reason.INVALID_SPEC,
                    () -> job.plan(append("ships").transformed("SELECT * FROM input")),
                    "transform needs");
        }
        return engine == Engine.FIREBIRD;
    }

    @Test
    void eachStepReadsTheOneBefore() {
        if (refusesTransforms()) {
            return;
        }
        to.execute(
                "CREATE TABLE docks (id INTEGER, port VARCHAR(9))",
                "INSERT INTO docks VALUES (7, 'north'), (8, 'south')");
        Load entry = replace("ships")
                .transformed(
                        "select * from input where id > 1;",
                        "WITH d AS (SELECT * FROM docks) SELECT port, input.id FROM input JOIN d ON d.id = dock -- ?",
                        "SELECT port, SUM(id) AS total FROM input GROUP BY port");
        assertThat(job.plan(entry)).anyMatch(sql -> sql.contains("GROUP BY port"));
        assertThat(to.tables()).containsExactly("docks");
        job.run(entry);
        assertThat(job.run(entry)).extracting(Publication::rows).containsExactly(2L);
        assertThat(to.query("SELECT * FROM ships ORDER BY port")).containsExactly("north|2", "south|3");
    }

    @Test
    void aTransformFeedsAnUpsertAndMayReadItsTable() {
        if (refusesTransforms()) {
            return;
        }
        Load entry = upsert("ships").transformed("SELECT id, upper(name) AS name, dock FROM input");
        job.run(entry);
        job.run(
                upsert("ships")
                        .transformed(
                                "SELECT input.id, input.dock + ships.dock AS dock FROM input JOIN ships ON ships.id = input.id"));
        assertThat(to.query(ALL)).containsExactly("1|ADA|14", "2|BO|14", "3|CYRUS|16");
        assertFails(
                Reason.CONSTRAINT_VIOLATED,
                () -> job.run(upsert("ships").transformed("SELECT dock AS id, name FROM input")),
                "same key");
    }

    @Test
    void aWrongStepIsRefusedWhilePlanning() {
        if (refusesTransforms()) {
            return;
        }
        for (String step : List.of(
                "SELECT nmae FROM input",
                "SELECT * FROM inptu",
                "DELETE FROM input",
                "SELECT * FROM input; COMMIT",
                "SELECT * FROM input WHERE id = ?")) {
            assertFails(
                    Reason.INVALID_SPEC,
                    () -> job.plan(append("ships").transformed("SELECT * FROM input", step)),
                    "transform[1]",
                    "ships");
        }
        to.execute(SHIPS);
        assertFails(
                Reason.SCHEMA_MISMATCH,
                () -> job.plan(append("ships").transformed("SELECT id, name AS title FROM input")),
                "title");
    }

    @Test
    void aTransformsValuesAreNotRounded() {
        if (refusesTransforms()) {
            return;
        }
        to.execute(SHIPS);
        Load entry = append("ships").transformed("SELECT id, dock * 1.5 AS dock FROM input");
        assertFails(Reason.BAD_VALUE, () -> job.run(entry), "ships", "column dock", "round or cast");
    }

    @Test
    void aColumnThatTheTargetLacksIsAddedOrIgnored() {
        to.execute("CREATE TABLE ships (id INTEGER PRIMARY KEY, dock INTEGER)", "INSERT INTO ships VALUES (9, 1)");
        assertFails(Reason.SCHEMA_MISMATCH, () -> job.plan(append("ships")), "name", "onSchemaChange");
        job.run(upsert("ships").onSchemaChange(WriteRule.SchemaChange.IGNORE));
        Load adding = upsert("ships").onSchemaChange(WriteRule.SchemaChange.ADD_COLUMNS);
        assertThat(job.plan(adding)).anyMatch(sql -> sql.startsWith("ALTER TABLE"));
        assertThat(to.query(ALL)).containsExactly("1|7", "2|7", "3|8", "9|1");
        job.run(adding);
        assertThat(to.query(ALL)).containsExactly("1|7|Ada", "2|7|Bo", "3|8|Cyrus", "9|1|null");
    }

    @Test
    void aCreatedColumnGetsTheTypeThatWasAskedFor() {
        job.run(append("ships").typed("dock", "VARCHAR(3)"));
        to.execute("INSERT INTO ships VALUES (4, 'Di', 'dry')");
        assertThat(to.query("SELECT dock FROM ships ORDER BY id")).containsExactly("7", "7", "8", "dry");
    }

    @Test
    void partitionsAreMadeAndReplacedByTheirValues() {
        Load entry = replacePartitions("ships").partitionedBy("DOCK");
        from.execute("INSERT INTO ships VALUES (4, 'Di', NULL)");
        job.run(entry);
        from.execute("DELETE FROM ships", "INSERT INTO ships VALUES (5, 'Eve', 7), (6, 'Fa', 9), (7, 'Gil', NULL)");
        job.run(entry);
        assertThat(to.query(ALL)).containsExactly("3|Cyrus|8", "5|Eve|7", "6|Fa|9", "7|Gil|null");
        assertFails(Reason.SCHEMA_MISMATCH, () -> job.plan(append("ships").partitionedBy("day")), "day", "partitionBy");
    }

    @Test
    void badValuesGoToTheRejectTableUpToTheLimit() {
        from.execute("INSERT INTO ships VALUES (4, 'Di', NULL)");
        to.execute("CREATE TABLE ships (id INTEGER PRIMARY KEY, name VARCHAR(20), dock INTEGER NOT NULL)");
        from.execute("INSERT INTO ships VALUES (5, 'Eve', NULL)");
        assertFails(Reason.BAD_VALUE, () -> job.run(append("ships").rejecting(1)), "ships", "rejects.max", "dock");
        assertThat(to.query(ALL)).isEmpty();
        assertThat(to.query(REJECTS)).isEmpty();
        assertThat(job.run(append("ships").rejecting(2)))
                .extracting(Publication::rows, Publication::rejectedRows)
                .containsExactly(tuple(3L, 2L));
        assertThat(to.query(ALL)).hasSize(3);
        assertThat(to.query(REJECTS))
                .hasSize(2)
                .allMatch(row -> row.startsWith("Column dock holds NULL"))
                .anyMatch(row -> row.endsWith("{\"id\":\"4\",\"name\":\"Di\",\"dock\":null}"));
    }

    @Test
    void rowsThatBreakAConstraintAreRejectedToo() {
        from.execute(
                "INSERT INTO ships SELECT X, 'many', 7 FROM SYSTEM_RANGE(4, 40)",
                "INSERT INTO ships VALUES (41, 'sunk', 7)");
        to.execute(
                "CREATE TABLE docks (id INTEGER PRIMARY KEY)",
                "INSERT INTO docks VALUES (7)",
                "CREATE TABLE ships (id INTEGER PRIMARY KEY, name VARCHAR(20) CHECK (name <> 'sunk'), dock INTEGER REFERENCES docks (id))",
                "INSERT INTO ships VALUES (2, 'old', 7)");
        assertFails(
                engine.name().equals("DUCKDB") ? Reason.CONSTRAINT_VIOLATED : Reason.BAD_VALUE,
                () -> job.run(append("ships").rejecting(2)),
                "ships");
        assertThat(to.query(ALL)).containsExactly("2|old|7");
        if (!engine.name().equals("DUCKDB")) {
            Load entry = append("ships").rejecting(3);
            assertThat(job.run(refusesTransforms() ? entry : entry.transformed("SELECT * FROM input")))
                    .extracting(Publication::rows, Publication::rejectedRows)
                    .containsExactly(tuple(38L, 3L));
            assertThat(to.query(ALL)).hasSize(39).startsWith("1|Ada|7", "2|old|7", "4|many|7");
            assertThat(String.join("", to.query(REJECTS))).contains("Bo", "Cyrus", "sunk");
        }
    }

    @Test
    void aNewTableShowsNoTraceOfRejects() {
        job.run(new Load("ships", Mode.CREATE).rejecting(5));
        assertThat(to.query(ALL)).containsExactly("1|Ada|7", "2|Bo|7", "3|Cyrus|8");
    }

    @Test
    void aWatermarkCommitsWithItsRowsAndRepeatsAreNotAppended() {
        from.execute("INSERT INTO ships VALUES (4, 'Di', NULL)");
        job.run(append("ships").advancing(increment(null, "8")));
        from.execute("INSERT INTO ships VALUES (5, 'Eve', 8), (6, 'Fa', 9)");
        Load second = append("ships").advancing(increment("8", "9"));
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(second.after("INSERT INTO ships (id) VALUES (1)")));
        assertThat(watermark("a")).contains("8");
        assertThat(job.run(second)).extracting(Publication::rows).containsExactly(2L);
        assertThat(to.query(ALL)).hasSize(6);
        assertThat(watermark("a")).contains("9");
        assertThat(watermark("another")).isEmpty();
        assertFails(Reason.STAGING_LOST, () -> job.run(second), "watermark");
    }

    @Test
    void aTableThatLosesItsRowsLosesItsWatermarks() {
        job.run(upsert("ships").advancing(increment(null, "8")));
        job.run(replace("ships"));
        assertThat(watermark("a")).isEmpty();
        job.run(upsert("ships").advancing(increment(null, "8")));
        to.execute("DELETE FROM ships");
        assertThat(watermark("a")).isEmpty();
        job.run(upsert("ships").advancing(new Increment("another", "dock", Optional.empty(), Optional.of("8"))));
        assertThat(watermark("a")).isEmpty();
    }

    @Test
    void anIncrementalAppendNeedsAKey() {
        from.execute("ALTER TABLE ships DROP PRIMARY KEY");
        Load entry = append("ships").advancing(increment(null, "8"));
        assertFails(Reason.SCHEMA_MISMATCH, () -> job.plan(entry), "keys");
        job.run(entry.by("id"));
        job.run(append("ships").by("id").advancing(increment("8", "8")));
        assertThat(to.query(ALL)).hasSize(3);
    }

    private static Increment increment(String from, String to) {
        return new Increment("a", "dock", Optional.ofNullable(from), Optional.of(to));
    }

    private Optional<String> watermark(String key) {
        try (Target target = to.target()) {
            return target.watermark("ships", key);
        }
    }
}
