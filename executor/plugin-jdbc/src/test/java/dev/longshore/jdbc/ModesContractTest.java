package dev.longshore.jdbc;

import static dev.longshore.jdbc.Job.append;
import static dev.longshore.jdbc.Job.replace;
import static dev.longshore.jdbc.Job.replacePartitions;
import static dev.longshore.jdbc.Job.upsert;
import static dev.longshore.jdbc.Loads.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.longshore.jdbc.Job.Load;
import dev.longshore.jdbc.TestDatabase.Engine;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.spi.Source;
import dev.longshore.spi.Target;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What every mode does on every dialect, staged and whole. */
@ParameterizedClass
@MethodSource("everyTarget")
final class ModesContractTest {
    private static final String SHIPS = "CREATE TABLE ships (id INTEGER PRIMARY KEY, name VARCHAR(20), dock INTEGER)";
    private static final String ALL = "SELECT * FROM ships ORDER BY id";

    private final Engine engine;
    private final Loads.Route route;
    private TestDatabase from;
    private TestDatabase to;
    private Job job;

    ModesContractTest(Engine engine, Loads.Route route) {
        this.engine = engine;
        this.route = route;
    }

    static Stream<Arguments> everyTarget() {
        return Engine.chosenWithGeneric()
                .flatMap(engine -> Stream.of(Loads.Route.values())
                        // Elsewhere a whole table is staged like any other, or its route is that of another version.
                        .filter(route -> route == Loads.Route.STAGED
                                || (engine.transactionalDdl() && engine != Engine.POSTGRES_15))
                        .map(route -> Arguments.of(engine, route)));
    }

    @BeforeEach
    void createDatabases(@TempDir Path folder) {
        from = Engine.H2.create(folder).execute(SHIPS, "INSERT INTO ships VALUES (1, 'Ada', 7), (2, 'Bo?', 7)");
        to = engine.create(folder);
        job = new Job(from, to, route);
    }

    @AfterEach
    void nothingOfOursIsLeft() {
        assertThat(to.tables()).noneMatch(name -> name.startsWith("_longshore"));
    }

    @Test
    void everyModeCreatesAMissingTable() {
        for (Mode mode : Mode.values()) {
            for (Load entry : List.of(new Load("ships", mode), new Load("ships", mode).before("DELETE FROM ships"))) {
                job.run(entry);
                assertThat(to.query(ALL)).as("%s", entry).containsExactly("1|Ada|7", "2|Bo?|7");
                assertThatThrownBy(() -> to.execute("INSERT INTO ships (id) VALUES (1)"))
                        .isInstanceOf(IllegalStateException.class);
                to.execute("DROP TABLE ships");
            }
        }
    }

    @Test
    void upsertUpdatesInPlace() {
        to.execute(
                "CREATE TABLE ships (id INTEGER PRIMARY KEY, \"NAME\" VARCHAR(20), dock INTEGER, note VARCHAR(9) DEFAULT 'none')",
                "CREATE TABLE crew (ship INTEGER REFERENCES ships (id)" + engine.onDeleteCascade() + ")",
                "INSERT INTO ships VALUES (1, 'old', 1, 'mine'), (9, 'Cy', 1, 'mine')",
                "INSERT INTO crew VALUES (1)");

        job.run(upsert("ships"));
        job.run(upsert("ships").by("ID"));

        assertThat(to.query(ALL)).containsExactly("1|Ada|7|mine", "2|Bo?|7|none", "9|Cy|1|mine");
        assertThat(to.query("SELECT * FROM crew")).containsExactly("1");
        assertThat(job.plan(upsert("ships")))
                .anyMatch(sql -> sql.contains("UPDATE "))
                .noneMatch(sql -> sql.contains("DELETE"));
    }

    @Test
    void upsertGivesANewTableTheIndexThatItsNextRunNeeds() {
        job.run(upsert("ships").by("name"));
        from.execute("UPDATE ships SET id = 5, dock = NULL WHERE id = 1");
        job.run(upsert("ships").by("name"));

        assertThat(to.query(ALL)).containsExactly("2|Bo?|7", "5|Ada|null");
    }

    @Test
    void upsertOfAViewTakesTheTargetsKeyEvenIfThatIsEveryColumn() {
        from.execute("CREATE VIEW pairs AS SELECT id, dock FROM ships");
        assertFails(Reason.SCHEMA_MISMATCH, () -> job.plan(upsert("pairs")), "no primary key", "keys");
        to.execute(
                "CREATE TABLE pairs (id INTEGER, dock INTEGER, PRIMARY KEY (dock, id))",
                "INSERT INTO pairs VALUES (1, 7), (1, 8)");

        job.run(upsert("pairs"));

        assertThat(to.query("SELECT * FROM pairs ORDER BY 1, 2")).containsExactly("1|7", "1|8", "2|7");
    }

    @Test
    void upsertRefusesKeysThatCannotTellRowsApart() {
        from.execute("INSERT INTO ships VALUES (3, NULL, 8)");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(upsert("ships").by("name")), "NULL", "(name)");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(upsert("ships").by("dock")), "dock");
        assertThat(to.tables()).isEmpty();

        to.execute(
                "CREATE TABLE ships (id INTEGER, name VARCHAR(20) UNIQUE, dock INTEGER UNIQUE)",
                "CREATE INDEX plain ON ships (id)");
        assertFails(
                Reason.SCHEMA_MISMATCH, () -> job.plan(upsert("ships")), "no unique index on exactly (id)", "(name)");
        assertFails(Reason.SCHEMA_MISMATCH, () -> job.plan(upsert("ships").by("name", "dock")), "no unique index");
        assertFails(Reason.SCHEMA_MISMATCH, () -> job.plan(upsert("ships").by("nmae")), "nmae");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(upsert("ships").by("name")), "NULL", "(name)");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(upsert("ships").by("dock")), "same key (dock)");
        assertThat(to.query(ALL)).isEmpty();
    }

    @Test
    void upsertRefusesKeysThatOnlyTheTargetTakesForEqual() {
        from.execute(
                "CREATE TABLE codes (code VARCHAR(5) PRIMARY KEY, n INTEGER)",
                "INSERT INTO codes VALUES ('a', 1), ('A', 2)");
        switch (engine) {
            case H2 -> to.execute("CREATE TABLE codes (code VARCHAR_IGNORECASE(5) PRIMARY KEY, n INTEGER)");
            case MARIADB, MYSQL ->
                to.execute("CREATE TABLE codes (code VARCHAR(5) COLLATE utf8mb4_general_ci PRIMARY KEY, n INTEGER)");
            case FIREBIRD ->
                to.execute("CREATE TABLE codes (code VARCHAR(5) PRIMARY KEY COLLATE UNICODE_CI, n INTEGER)");
            case SQLITE, DUCKDB -> to.execute("CREATE TABLE codes (code TEXT COLLATE NOCASE PRIMARY KEY, n INTEGER)");
            case POSTGRES_15, POSTGRES_18 ->
                to.execute(
                        "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
                        "CREATE TABLE codes (code text COLLATE loose PRIMARY KEY, n INTEGER)");
        }
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(upsert("codes")), "same key");
    }

    @Test
    void upsertKeepsIdentitiesAndMovesThemOn() {
        String identity = engine.identity(to);
        to.execute(
                "CREATE TABLE ships (id INTEGER " + identity + " PRIMARY KEY, name VARCHAR(20) UNIQUE, dock INTEGER)",
                "INSERT INTO ships (name) VALUES ('Ada')");
        if (engine == Engine.FIREBIRD) {
            assertFails(Reason.SCHEMA_MISMATCH, () -> job.plan(upsert("ships").by("name")), "column id", "identity");
            return;
        }

        job.run(upsert("ships").by("name"));
        to.execute("INSERT INTO ships (name) VALUES ('Cy')");

        assertThat(to.query(ALL)).containsExactly("1|Ada|7", "2|Bo?|7", "3|Cy|null");
        if (identity.contains("ALWAYS")) {
            from.execute("UPDATE ships SET id = 8 WHERE id = 1");
            assertFails(
                    Reason.CONSTRAINT_VIOLATED, () -> job.run(upsert("ships").by("name")), "column id", "IDENTITY");
        }
    }

    @Test
    void aSequenceThatADefaultDrawsOnMovesPastTheLoadedKeys() {
        if (engine == Engine.FIREBIRD) {
            return; // A default can't draw on one there.
        }
        to.execute(switch (engine) {
                    case H2, FIREBIRD ->
                        "CREATE SEQUENCE ids; CREATE TABLE ships (id INTEGER DEFAULT NEXT VALUE FOR ids PRIMARY KEY,";
                    case MARIADB, MYSQL -> "CREATE TABLE ships (id INTEGER AUTO_INCREMENT PRIMARY KEY,";
                    case SQLITE -> "CREATE TABLE ships (id INTEGER PRIMARY KEY AUTOINCREMENT,";
                    case POSTGRES_15, POSTGRES_18, DUCKDB ->
                        "CREATE SEQUENCE ids; CREATE TABLE ships (id INTEGER DEFAULT nextval('ids') PRIMARY KEY,";
                }
                + " name VARCHAR(20), dock INTEGER)");

        job.run(replace("ships").after("INSERT INTO ships (name) VALUES ('Cy')"));

        assertThat(to.query("SELECT id FROM ships ORDER BY id")).containsExactly("1", "2", "3");
    }

    @Test
    void replaceWhereSwapsOnlyItsRows() {
        Load entry = replace("ships").where("ships.dock = 7 AND name <> '?' AND origin = 'eu' -- or else ?");
        to.execute(
                "CREATE TABLE ships (id INTEGER PRIMARY KEY, name VARCHAR(20), dock INTEGER, origin VARCHAR(2) DEFAULT 'eu')",
                "INSERT INTO ships VALUES (1, 'old', 7, 'eu'), (3, 'gone', 7, 'eu'), (4, 'us', 7, 'us'), (5, 'adrift', NULL, 'eu')");

        job.run(entry);
        job.run(entry);

        assertThat(to.query(ALL)).containsExactly("1|Ada|7|eu", "2|Bo?|7|eu", "4|us|7|us", "5|adrift|null|eu");
        assertThat(job.plan(entry))
                .anyMatch(sql -> sql.replace("\"", "").matches("DELETE .* WHERE \\(ships.dock = 7 .*'eu'\\)"));
    }

    @Test
    void replaceWhereRefusesIncomingRowsThatDoNotMeetIt() {
        Load entry = replace("ships").where("dock = 7");
        from.execute("INSERT INTO ships VALUES (3, 'adrift', NULL)");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(entry), "1 of 3", "replaceWhere");
        assertThat(to.tables()).isEmpty();

        to.execute(SHIPS, "INSERT INTO ships VALUES (1, 'old', 7)");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(entry), "1 of 3", "replaceWhere");
        to.execute("INSERT INTO ships VALUES (3, 'stays', 8)");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(entry), "replaceWhere");
        assertThat(to.query(ALL)).containsExactly("1|old|7", "3|stays|8");
    }

    @Test
    void replacePartitionsRefusesATableWithoutPartitions() {
        to.execute(SHIPS);
        assertFails(
                Reason.SCHEMA_MISMATCH, () -> job.plan(replacePartitions("ships")), "no partitions", "replaceWhere");
    }

    @Test
    void preSqlAndPostSqlShareThePublishingTransaction() {
        to.execute(
                SHIPS,
                "INSERT INTO ships VALUES (9, 'Cy', 1)",
                "CREATE TABLE log (what VARCHAR(20), n INTEGER CHECK (n < 3))");
        Load entry = replace("ships")
                .before("/* ; */ INSERT INTO log SELECT 'before; {fn ?}', COUNT(*) FROM ships;")
                .after("insert into log select 'after', count(*) from ships -- commit");

        assertThat(job.plan(entry))
                .filteredOn(sql -> sql.replace("\"", "").contains(" log "))
                .hasSize(2);
        assertThat(to.query("SELECT * FROM log")).isEmpty();
        job.run(entry);
        from.execute("INSERT INTO ships VALUES (3, 'Di', 7)");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(entry), "postSql[0]");

        assertThat(to.query("SELECT * FROM log ORDER BY n")).containsExactly("before; {fn ?}|1", "after|2");
        assertThat(to.query(ALL)).hasSize(2);
    }

    @Test
    void aUnitRunsItsStatementsOnceAndTheyMayNameItsNewTables() {
        from.execute("CREATE TABLE crew (ship INTEGER)");
        String sql = "INSERT INTO crew SELECT id FROM ships";

        job.run(append("crew").after(sql), append("ships").after(sql));

        assertThat(to.query("SELECT ship FROM crew ORDER BY 1")).containsExactly("1", "2");
    }

    @Test
    void aPlanRefusesSqlThatIsWrongOrWouldEndTheTransaction() {
        for (boolean exists : List.of(false, true)) {
            if (exists) {
                to.execute(SHIPS);
            }
            for (String condition : List.of(
                    "dok = 7",
                    engine.mysql() ? "`dok` <> 'x'" : "\"dok\" <> 'x'",
                    "dock = ",
                    "dock = ?",
                    "dock = 7) OR (1 = 1",
                    "dock = 7; COMMIT")) {
                assertFails(
                        Reason.INVALID_SPEC,
                        () -> job.plan(replace("ships").where(condition)),
                        "replaceWhere",
                        "ships");
            }
        }
        List<String> wrong = new ArrayList<>(List.of(
                "COMMIT",
                "/* go */ rollback",
                "END",
                "BEGIN",
                "SAVEPOINT a",
                "VACUUM",
                "PRAGMA foreign_keys = OFF",
                "SET AUTOCOMMIT TRUE",
                "PREPARE TRANSACTION 'a'",
                "SELECT 1; COMMIT",
                "SELECT 'open",
                "-- nothing",
                "DELETE FROM shipz",
                "UPDATE ships SET dok = 1",
                "DELETE ships WHERE WHERE",
                "DELETE FROM ships WHERE id = ?",
                "CREATE TABEL a (b INTEGER)",
                "CREATE INDEX CONCURRENTLY a ON ships (name)"));

        if (!engine.transactionalDdl()) {
            wrong.addAll(List.of(
                    "CREATE TABLE a (b INTEGER)",
                    "TRUNCATE TABLE ships",
                    "ANALYZE",
                    "WITH a AS (SELECT 1 b) CREATE TABLE c AS SELECT * FROM a"));
        }
        if (engine == Engine.DUCKDB) {
            wrong.removeIf(sql -> sql.contains("CONCURRENTLY")); // It builds the index within the transaction.
            wrong.addAll(List.of("LOAD json", "CHECKPOINT", "CREATE SECRET (TYPE http)"));
        }
        for (String sql : wrong) {
            assertFails(Reason.INVALID_SPEC, () -> job.plan(append("ships").after("SELECT 1", sql)), "postSql[1]");
        }
    }

    @Test
    void aPlanDrawsOnNoSequence() {
        to.execute(
                switch (engine) {
                    case MARIADB, MYSQL -> "CREATE TABLE log (id INTEGER AUTO_INCREMENT PRIMARY KEY, n INTEGER)";
                    case DUCKDB, FIREBIRD -> "CREATE TABLE log (id INTEGER " + engine.identity(to) + ", n INTEGER)";
                    case SQLITE -> "CREATE TABLE log (id INTEGER PRIMARY KEY AUTOINCREMENT, n INTEGER)";
                    case H2, POSTGRES_15, POSTGRES_18 ->
                        "CREATE TABLE log (id INTEGER GENERATED ALWAYS AS IDENTITY, n INTEGER)";
                });
        Load entry = append("ships").before("INSERT INTO log (n) VALUES (5)");

        job.plan(entry);
        assertThat(to.tables()).doesNotContain("ships");
        job.run(entry);

        assertThat(to.query("SELECT * FROM log")).containsExactly("1|5");
    }

    @Test
    void aReplaceFailsIfATriggerKeepsOldRows() {
        if (!engine.transactionalDdl() || engine == Engine.DUCKDB) {
            return; // Their triggers can only fail a delete, or are Java classes, or don't exist.
        }
        to.execute(
                SHIPS,
                "INSERT INTO ships VALUES (9, 'Cy', 7)",
                engine == Engine.SQLITE
                        ? "CREATE TRIGGER keep BEFORE DELETE ON ships BEGIN SELECT RAISE(IGNORE); END"
                        : "CREATE RULE keep AS ON DELETE TO ships DO INSTEAD NOTHING");
        for (Load entry : List.of(replace("ships"), replace("ships").where("dock = 7"))) {
            assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(entry), "trigger or rule", "ships");
        }
        assertThat(to.query(ALL)).containsExactly("9|Cy|7");
    }

    @Test
    void aTemporaryTableEndsWithItsTransaction() {
        if (engine == Engine.H2 || engine == Engine.FIREBIRD) {
            return; // They take no DDL there.
        }
        from.execute("CREATE TABLE crew (ship INTEGER)");
        try (Source source = from.source();
                Target target = to.target()) {
            target.prepare();
            for (String name : List.of("ships", "crew")) {
                target.loadWhole(
                        List.of(append(name)
                                .before("CREATE TEMPORARY TABLE scratch (n INTEGER)")
                                .of(source)),
                        List.of(Loads.feed(source, source.describe(name), Split.WHOLE)),
                        Loads.EPOCH,
                        Loads.METER);
            }
            target.forget();
        }
        assertThat(to.tables()).containsExactly("crew", "ships");
    }

    @Test
    void ddlRunsWhereItIsTransactional() {
        Load entry = append("ships")
                .before("CREATE TABLE log (n INTEGER)", "INSERT INTO log SELECT COUNT(*) FROM ships")
                .after("CREATE UNIQUE INDEX by_name ON ships (name)");
        if (!engine.transactionalDdl()) {
            assertFails(Reason.INVALID_SPEC, () -> job.plan(entry), "preSql[0]", "commit");
            return;
        }
        assertFails(Reason.SCHEMA_MISMATCH, () -> job.run(append("ships").before("DROP TABLE ships")), "preSql");
        assertFails(Reason.TABLE_NOT_FOUND, () -> job.run(entry.after("DELETE FROM lgo")), "postSql[0]");
        assertThat(to.tables()).isEmpty();

        job.run(entry);

        assertThat(to.query("SELECT * FROM log")).containsExactly("0");
        assertThatThrownBy(() -> to.execute("INSERT INTO ships VALUES (3, 'Ada', 1)"))
                .isInstanceOf(IllegalStateException.class);
    }
}
