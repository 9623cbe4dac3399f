package dev.longshore.jdbc;

import static dev.longshore.jdbc.Loads.EPOCH;
import static dev.longshore.jdbc.Loads.METER;
import static dev.longshore.jdbc.Loads.assertFails;
import static dev.longshore.jdbc.Loads.feed;
import static dev.longshore.jdbc.Loads.load;
import static dev.longshore.jdbc.Loads.stageAll;
import static dev.longshore.jdbc.Loads.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.jdbc.Loads.Route;
import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Outcome;
import dev.longshore.protocol.Publication;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Receipt;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.SplitRule;
import dev.longshore.protocol.Staging;
import dev.longshore.spi.Feed;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Meter;
import dev.longshore.spi.Relation;
import dev.longshore.spi.Source;
import dev.longshore.spi.SourceTable;
import dev.longshore.spi.Target;
import dev.longshore.spi.TargetTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What every dialect promises, as a source and as a target. */
@ParameterizedClass
@MethodSource("dev.longshore.jdbc.TestDatabase$Engine#chosenWithGeneric")
final class DialectContractTest {
    private static final String SHIPS = "CREATE TABLE ships (id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL)";
    private static final String ALL_SHIPS = "SELECT id, name FROM ships ORDER BY id";
    private static final List<String> SOURCE_SHIPS = List.of("1|Ada", "2|Bæ");

    private final TestDatabase.Engine engine;
    private TestDatabase from;
    private TestDatabase to;

    DialectContractTest(TestDatabase.Engine engine) {
        this.engine = engine;
    }

    @BeforeEach
    void createDatabases(@TempDir Path folder) {
        from = engine.create(folder).execute(SHIPS, "INSERT INTO ships VALUES (1, 'Ada'), (2, 'Bæ')");
        to = engine.create(folder);
    }

    @ParameterizedTest
    @EnumSource(Route.class)
    void createsATableWithItsKeyAndLeavesNothingElse(Route route) {
        assertThat(load(from, to, Mode.CREATE, route, "ships"))
                .extracting(Publication::rows)
                .containsExactly(2L);

        assertThat(to.query(ALL_SHIPS)).isEqualTo(SOURCE_SHIPS);
        assertThat(to.tables()).containsExactly("ships");
        try (Source original = from.source();
                Source copy = to.source()) {
            assertThat(copy.describe("ships").shape())
                    .isEqualTo(original.describe("ships").shape());
        }
        assertFails(Reason.TARGET_NOT_EMPTY, () -> load(from, to, Mode.CREATE, route, "ships"), "ships");
    }

    @ParameterizedTest
    @EnumSource(Route.class)
    void appendsByNameAndReplacesInPlace(Route route) {
        to.execute(
                "CREATE TABLE ships (flag VARCHAR(5) DEFAULT 'none' NOT NULL, \"NAME\" VARCHAR(9), id BIGINT PRIMARY KEY)",
                "INSERT INTO ships VALUES ('old', 'Cy', 9)",
                "CREATE VIEW fleet AS SELECT id, \"NAME\", flag FROM ships");

        load(from, to, Mode.APPEND, route, "ships");
        assertThat(to.query("SELECT * FROM fleet ORDER BY id")).containsExactly("1|Ada|none", "2|Bæ|none", "9|Cy|old");

        assertFails(Reason.CONSTRAINT_VIOLATED, () -> load(from, to, Mode.APPEND, route, "ships"), "target", "ships");
        assertThat(to.query("SELECT COUNT(*) FROM fleet")).containsExactly("3");

        load(from, to, Mode.REPLACE, route, "ships");
        assertThat(to.query("SELECT * FROM fleet ORDER BY id")).containsExactly("1|Ada|none", "2|Bæ|none");
    }

    @ParameterizedTest
    @EnumSource(Route.class)
    void aUnitThatFailsPublishesNoneOfItsTables(Route route) {
        from.execute("CREATE TABLE ports (id INTEGER)", "INSERT INTO ports VALUES (1), (-1)");
        to.execute("CREATE TABLE ports (id INTEGER CHECK (id > 0))", "INSERT INTO ports VALUES (7)");

        assertFails(Reason.CONSTRAINT_VIOLATED, () -> load(from, to, Mode.REPLACE, route, "ships", "ports"));

        assertThat(to.tables()).containsExactly("ports");
        assertThat(to.query("SELECT id FROM ports")).containsExactly("7");
    }

    @Test
    void tiedTablesAreReplacedTogetherAndADeleteNeverCascades() {
        String crew = "CREATE TABLE crew (ship INTEGER REFERENCES ships (id)" + engine.onDeleteCascade() + ")";
        from.execute(crew, "INSERT INTO crew VALUES (2)");
        to.execute(SHIPS, crew, "INSERT INTO ships VALUES (9, 'Cy')", "INSERT INTO crew VALUES (9)");
        try (Target target = to.target()) {
            assertThat(target.list())
                    .containsExactly(
                            new Relation("crew", Relation.Kind.TABLE, List.of("ships")),
                            new Relation("ships", Relation.Kind.TABLE, List.of()));
        }

        assertFails(Reason.CONSTRAINT_VIOLATED, () -> load(from, to, Mode.REPLACE, Route.STAGED, "ships"), "crew");
        assertThat(to.query("SELECT ship FROM crew")).containsExactly("9");

        if (engine == TestDatabase.Engine.DUCKDB) {
            assertFails(
                    Reason.CONSTRAINT_VIOLATED,
                    () -> load(from, to, Mode.REPLACE, Route.STAGED, "crew", "ships"),
                    "earlier job");
            to.execute("DELETE FROM crew");
        }
        load(from, to, Mode.REPLACE, Route.STAGED, "crew", "ships");
        assertThat(to.query("SELECT ship FROM crew")).containsExactly("2");
    }

    @Test
    void identityAndGeneratedColumnsKeepWorking() {
        from.execute("ALTER TABLE ships ADD COLUMN twice INTEGER", "UPDATE ships SET name = 'B' WHERE id = 2");
        if (engine == TestDatabase.Engine.FIREBIRD) {
            // The generic dialect loads no identity.
            to.execute("CREATE TABLE ships (own INTEGER " + engine.identity(to)
                    + ", id INTEGER, name VARCHAR(20), twice COMPUTED BY (CHAR_LENGTH(name) * 2))");
            load(from, to, Mode.CREATE, Route.STAGED, "ships");
            assertThat(to.query("SELECT own, twice FROM ships ORDER BY id")).containsExactly("1|6", "2|2");
            return;
        }
        String identity = engine.identity(to);
        String stored = engine == TestDatabase.Engine.H2 || engine == TestDatabase.Engine.DUCKDB ? "" : " STORED";
        to.execute("CREATE TABLE ships (id INTEGER " + identity + " PRIMARY KEY, name VARCHAR(20),"
                + " twice INTEGER GENERATED ALWAYS AS (length(name) * 2)" + stored + ")");

        load(from, to, Mode.CREATE, Route.STAGED, "ships");

        to.execute("INSERT INTO ships (name) VALUES ('Cy')");
        assertThat(to.query("SELECT id, twice FROM ships ORDER BY id")).containsExactly("1|6", "2|2", "3|4");
    }

    @Test
    void everyStepCanRunTwice() {
        try (Source source = from.source();
                Target target = to.target()) {
            SourceTable ships = source.describe("ships");
            TargetTable table = table(ships, Mode.APPEND);
            Feed feed = feed(source, ships, Split.WHOLE);
            assertThat(target.check(table)).first().asString().startsWith("CREATE TABLE");
            assertThat(target.survey().published()).isEmpty();
            assertThat(target.published("ships")).isEmpty();
            assertThat(to.tables()).isEmpty();

            target.prepare();
            target.prepare();
            target.stage(table, EPOCH, Cut.whole(5), METER);
            Receipt receipt =
                    target.write(table, EPOCH, Split.WHOLE, feed, METER).orElseThrow();
            target.stage(table, EPOCH, Cut.whole(5), METER);
            assertThat(target.write(table, EPOCH, Split.WHOLE, feed, METER)).isEmpty();
            assertThat(target.committed("ships", EPOCH)).contains(new Staging(Cut.whole(5), List.of(receipt)));
            assertThat(target.survey().stagedEpochs()).isEqualTo(Map.of("ships", EPOCH));
            assertThat(target.list()).isEmpty();

            List<Publication> published = target.publish(List.of("ships"), EPOCH, METER);
            assertThat(target.publish(List.of("ships"), EPOCH, METER)).isEqualTo(published);
            assertThat(target.loadWhole(List.of(table), List.of(feed), 2, METER))
                    .isEqualTo(published);
            target.abort(List.of());
            assertThat(target.survey()).isEqualTo(new Outcome.Surveyed(published, Map.of()));
            target.forget();
            target.forget();
        }
        assertThat(to.query(ALL_SHIPS)).isEqualTo(SOURCE_SHIPS);
    }

    @Test
    void aClosedEpochTakesNothing() {
        try (Source source = from.source();
                Target target = to.target()) {
            SourceTable ships = source.describe("ships");
            TargetTable table = table(ships, Mode.CREATE);
            Feed feed = feed(source, ships, Split.WHOLE);
            target.prepare();
            target.stage(table, 1, Cut.whole(0), METER);
            target.stage(table, 2, Cut.whole(0), METER);
            assertFails(Reason.STAGING_LOST, () -> target.write(table, 1, Split.WHOLE, feed, METER));
            assertFails(Reason.STAGING_LOST, () -> target.publish(List.of("ships"), 2, METER), "0 of its 1");
            target.abort(List.of("ships"));
            assertFails(Reason.STAGING_LOST, () -> target.write(table, 2, Split.WHOLE, feed, METER));
            target.forget();
            assertFails(Reason.STAGING_LOST, () -> target.stage(table, 3, Cut.whole(0), METER));
            assertFails(Reason.STAGING_LOST, () -> target.loadWhole(List.of(table), List.of(feed), 3, METER));
        }
        assertThat(to.tables()).isEmpty();
    }

    @Test
    void aLapsedLeaseCommitsNothing() {
        Meter lapsed = new Loads.CountingMeter() {
            @Override
            public void checkLease() {
                throw new LoadException(Reason.EXECUTOR_LOST, "Lapsed.");
            }
        };
        try (Source source = from.source();
                Target target = to.target()) {
            SourceTable ships = source.describe("ships");
            TargetTable table = table(ships, Mode.CREATE);
            Feed feed = feed(source, ships, Split.WHOLE);
            target.prepare();
            target.stage(table, EPOCH, Cut.whole(0), METER);
            assertFails(Reason.EXECUTOR_LOST, () -> target.write(table, EPOCH, Split.WHOLE, feed, lapsed));
            assertThat(target.write(table, EPOCH, Split.WHOLE, feed, METER)).isPresent();
            assertFails(Reason.EXECUTOR_LOST, () -> target.publish(List.of("ships"), EPOCH, lapsed));
            assertThat(target.list()).isEmpty();
        }
    }

    @Test
    void publishingChecksTheTargetAndTheStagedRowsAgain() {
        to.execute(SHIPS);
        try (Source source = from.source();
                Target target = to.target()) {
            target.prepare();
            stageAll(source, target, source.describe("ships"), Mode.CREATE);
            to.execute("INSERT INTO ships VALUES (9, 'Cy')");
            assertFails(Reason.TARGET_NOT_EMPTY, () -> target.publish(List.of("ships"), EPOCH, METER));

            String staging = to.tables().stream()
                    .filter(name -> name.matches(".*_([0-9a-f]{16}|[0-9a-z]{5})"))
                    .findFirst()
                    .orElseThrow();
            to.execute("DELETE FROM ships", "DELETE FROM " + staging + " WHERE id = 1");
            assertFails(Reason.STAGING_LOST, () -> target.publish(List.of("ships"), EPOCH, METER), "holds 1 rows");
        }
    }

    @Test
    void sweepsOnlyWhatHasExpired() {
        try (Source source = from.source();
                Target dead = to.target("aaaaaaaaaaaa");
                Target live = to.target("bbbbbbbbbbbb");
                Target target = to.target()) {
            for (Target other : List.of(dead, live)) {
                other.prepare();
                stageAll(source, other, source.describe("ships"), Mode.CREATE);
            }
            to.execute("UPDATE _longshore_aaaaaaaaaaaa_tables SET expires_at = expires_at - 86500");

            target.prepare();
            target.forget();

            assertThat(to.tables()).hasSize(3).allMatch(name -> name.contains("bbbbbbbbbbbb"));
        }
    }

    @Test
    void aSweepKeepsAnEmptyTableWhoseNameADeadJobMeantToTake() {
        try (Source source = from.source();
                Target dead = to.target("aaaaaaaaaaaa");
                Target target = to.target()) {
            dead.prepare();
            stageAll(source, dead, source.describe("ships"), Mode.CREATE);
            to.execute(
                    "UPDATE _longshore_aaaaaaaaaaaa_tables SET state = 'CREATING' WHERE target_table = 'ships'",
                    "UPDATE _longshore_aaaaaaaaaaaa_tables SET expires_at = expires_at - 86500",
                    "CREATE TABLE ships (mine INTEGER)");

            target.prepare();
            target.forget();

            assertThat(to.tables()).containsExactly("ships");
        }
    }

    @Test
    void aRerunKeepsAnEmptyTableThatItDidNotMake() {
        try (Source source = from.source();
                Target target = to.target()) {
            target.prepare();
            stageAll(source, target, source.describe("ships"), Mode.CREATE);
            to.execute(
                    "UPDATE _longshore_" + TestDatabase.OWNER
                            + "_tables SET state = 'CREATING' WHERE target_table = 'ships'",
                    "CREATE TABLE ships (mine INTEGER)");
            target.forget();
            assertThat(to.tables()).containsExactly("ships");
        }
    }

    /** A job may be suspended for days, and only its records say which tables it must not append again. */
    @Test
    void aSweepLeavesWhatAnIdleJobPublishedOnRecordForAYear() {
        from.execute("CREATE TABLE boats (id INTEGER)");
        try (Source source = from.source();
                Target idle = to.target("aaaaaaaaaaaa");
                Target target = to.target()) {
            idle.prepare();
            stageAll(source, idle, source.describe("ships"), Mode.APPEND);
            idle.publish(List.of("ships"), EPOCH, METER);
            stageAll(source, idle, source.describe("boats"), Mode.APPEND);
            String age = "UPDATE _longshore_aaaaaaaaaaaa_tables SET expires_at = expires_at - 86400 * ";

            to.execute(age + 300);
            target.prepare();
            target.forget();

            assertThat(idle.published("ships")).isPresent();
            assertThat(idle.survey().stagedEpochs()).isEmpty();
            assertThat(to.tables()).hasSize(3);

            to.execute(age + 70);
            target.prepare();
            target.forget();

            assertThat(to.tables()).containsExactly("ships");
        }
    }

    @Test
    void namesStayText() {
        String name = "It's \"a\" {fn} table?";
        String quoted = "\"It's \"\"a\"\" {fn} table?\"";
        from.execute(
                "CREATE TABLE " + quoted + " (\"select\" INTEGER PRIMARY KEY, \"paid? 100%s\" INTEGER)",
                "INSERT INTO " + quoted + " VALUES (1, 2)");

        load(from, to, Mode.REPLACE, Route.STAGED, name);
        load(from, to, Mode.REPLACE, Route.WHOLE, name);

        assertThat(to.query("SELECT \"select\", \"paid? 100%s\" FROM " + quoted))
                .containsExactly("1|2");
    }

    @Test
    void aTableThatDoesNotFitIsRefusedByName() {
        to.execute("CREATE TABLE ships (id INTEGER)");
        assertFails(Reason.SCHEMA_MISMATCH, () -> load(from, to, Mode.APPEND, Route.WHOLE, "ships"), "no column name");
        assertFails(Reason.TABLE_NOT_FOUND, () -> load(from, to, Mode.APPEND, Route.WHOLE, "boats"), "source", "boats");
    }

    @Test
    void aViewIsSizedAndLoaded() {
        from.execute("CREATE VIEW fleet AS SELECT id, name FROM ships");
        try (Source source = from.source()) {
            assertThat(source.list()).contains(new Relation("fleet", Relation.Kind.VIEW, List.of()));
            assertThat(source.estimate(source.describe("fleet"), SplitRule.AUTO).bytes())
                    .isBetween(10L, 200L);
        }
        load(from, to, Mode.CREATE, Route.STAGED, "fleet");
        assertThat(to.query("SELECT * FROM fleet ORDER BY id")).isEqualTo(SOURCE_SHIPS);
    }

    @Test
    void aSnapshotHidesLaterChangesToAnyTable() {
        from.execute("CREATE TABLE anchors (id INTEGER)");
        if (engine == TestDatabase.Engine.SQLITE) {
            from.execute("PRAGMA journal_mode = WAL");
        }
        try (Source source = from.source();
                Target target = to.target()) {
            source.beginSnapshot();
            from.execute("DELETE FROM ships");
            target.prepare();
            stageAll(source, target, source.describe("ships"), Mode.CREATE);
            source.endSnapshot();
            target.publish(List.of("ships"), EPOCH, METER);
        }
        assertThat(to.query(ALL_SHIPS)).isEqualTo(SOURCE_SHIPS);
    }

    @Test
    void anAbandonedSessionIsBroken() {
        try (Source source = from.source()) {
            source.keepAlive();
            assertThat(source.broken()).isFalse();
            source.abandon();
            assertThat(source.broken()).isTrue();
            assertFails(Reason.CONNECTION_LOST, source::list, "source");
        }
    }
}
