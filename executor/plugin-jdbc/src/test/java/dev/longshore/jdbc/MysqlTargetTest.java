package dev.longshore.jdbc;

import static dev.longshore.jdbc.Job.append;
import static dev.longshore.jdbc.Job.replace;
import static dev.longshore.jdbc.Job.replacePartitions;
import static dev.longshore.jdbc.Job.upsert;
import static dev.longshore.jdbc.Loads.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.jdbc.TestDatabase.Engine;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Publication;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.Source;
import dev.longshore.spi.Target;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What is particular to publishing where DDL commits by itself. */
@ParameterizedClass
@EnumSource(names = {"MARIADB", "MYSQL"})
final class MysqlTargetTest {
    private static final String SHIPS = "CREATE TABLE ships (id INTEGER PRIMARY KEY, dock INTEGER)";
    private static final String ALL = "SELECT * FROM ships ORDER BY id";

    private final Engine engine;
    private TestDatabase from;
    private TestDatabase to;
    private Job job;

    MysqlTargetTest(Engine engine) {
        this.engine = engine;
    }

    @BeforeEach
    void createDatabases(@TempDir Path folder) {
        from = Engine.H2.create(folder).execute(SHIPS, "INSERT INTO ships VALUES (1, 7), (2, NULL)");
        to = engine.create(folder);
        job = new Job(from, to, Loads.Route.STAGED);
    }

    @Test
    void aRenameThatWasNeverRecordedCountsAsPublished() {
        try (Source source = from.source();
                Target target = to.target()) {
            target.prepare();
            Loads.stageAll(source, target, source.describe("ships"), Mode.APPEND);
            String records = "_longshore_" + TestDatabase.OWNER + "_tables";
            to.execute("CREATE TRIGGER dying BEFORE UPDATE ON " + records
                    + " FOR EACH ROW IF NEW.state = 'PUBLISHED' THEN SIGNAL SQLSTATE '45000'; END IF");
            assertFails(Reason.DATABASE_ERROR, () -> target.publish(List.of("ships"), Loads.EPOCH, Loads.METER));
            to.execute("DROP TRIGGER dying");

            assertThat(target.publish(List.of("ships"), Loads.EPOCH, Loads.METER))
                    .extracting(Publication::rows)
                    .containsExactly(2L);
            target.abort(List.of());
            assertThat(target.survey().published())
                    .extracting(Publication::rows)
                    .containsExactly(2L);
            target.forget();
        }
        assertThat(to.tables()).containsExactly("ships");
        assertThat(to.query(ALL)).hasSize(2);
    }

    @Test
    void aTableWithoutTransactionsIsRefused() {
        to.execute(SHIPS + " ENGINE = MyISAM");
        assertFails(Reason.SCHEMA_MISMATCH, () -> job.plan(append("ships")), "ships", "MyISAM", "InnoDB");
    }

    @Test
    void anUpsertMergesOnlyByItsKeys() {
        to.execute(
                "CREATE TABLE ships (id INTEGER PRIMARY KEY, dock INTEGER UNIQUE)", "INSERT INTO ships VALUES (9, 7)");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(upsert("ships")));
        assertThat(to.query(ALL)).containsExactly("9|7");
    }

    @Test
    void aReplaceDoesNotCascadeIntoATableThatItsAccountCannotSee(@TempDir Path folder) {
        String ours = to.query("SELECT DATABASE()").get(0);
        to.execute(
                SHIPS,
                "INSERT INTO ships VALUES (1, 1)",
                "CREATE USER " + ours + " IDENTIFIED BY 'sesame'",
                "GRANT ALL ON " + ours + ".* TO " + ours);
        TestDatabase hidden = engine.create(folder)
                .execute(
                        "CREATE TABLE crew (ship INTEGER, FOREIGN KEY (ship) REFERENCES " + ours
                                + ".ships (id) ON DELETE CASCADE)",
                        "INSERT INTO crew VALUES (1)");
        new Job(from, to.as(ours, "sesame"), Loads.Route.STAGED).run(replace("ships"));
        assertThat(to.query(ALL)).containsExactly("1|7", "2|null");
        assertThat(hidden.query("SELECT * FROM crew")).containsExactly("1");
    }

    @Test
    void onlyTheTouchedPartitionsAreReplaced() {
        for (String partitions : List.of(
                "RANGE (dock) (PARTITION a VALUES LESS THAN (2), PARTITION b VALUES LESS THAN (5), PARTITION c VALUES LESS THAN MAXVALUE)",
                "LIST (dock + 1) (PARTITION a VALUES IN (2, NULL), PARTITION b VALUES IN (4), PARTITION c VALUES IN (8, 10))",
                "LIST COLUMNS (dock) (PARTITION a VALUES IN (NULL, 1), PARTITION b VALUES IN (3), PARTITION c VALUES IN (7, 9))")) {
            to.execute(
                    "DROP TABLE IF EXISTS ships",
                    "CREATE TABLE ships (id INTEGER, dock INTEGER) PARTITION BY " + partitions,
                    "INSERT INTO ships VALUES (11, 1), (13, 3), (19, 9)");
            job.run(replacePartitions("ships"));
            assertThat(to.query(ALL)).as(partitions).containsExactly("1|7", "2|null", "13|3");
        }
        to.execute("ALTER TABLE ships PARTITION BY KEY (id) PARTITIONS 2");
        assertFails(Reason.SCHEMA_MISMATCH, () -> job.plan(replacePartitions("ships")), "RANGE or LIST");
    }
}
