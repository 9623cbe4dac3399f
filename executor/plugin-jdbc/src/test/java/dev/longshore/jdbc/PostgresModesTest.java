package dev.longshore.jdbc;

import static dev.longshore.jdbc.Job.append;
import static dev.longshore.jdbc.Job.replace;
import static dev.longshore.jdbc.Job.replacePartitions;
import static dev.longshore.jdbc.Job.upsert;
import static dev.longshore.jdbc.Loads.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.jdbc.Job.Load;
import dev.longshore.jdbc.TestDatabase.Engine;
import dev.longshore.protocol.Endpoint;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.Timeouts;
import dev.longshore.spi.Relation;
import dev.longshore.spi.SessionSettings;
import dev.longshore.spi.Source;
import dev.longshore.spi.Target;
import dev.longshore.spi.TargetTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Partitions, and what else only PostgreSQL has. */
@ParameterizedClass
@CsvSource({"POSTGRES_15, STAGED", "POSTGRES_18, WHOLE"})
final class PostgresModesTest {
    private final Engine engine;
    private final Loads.Route route;
    private TestDatabase from;
    private TestDatabase to;
    private Job job;

    PostgresModesTest(Engine engine, Loads.Route route) {
        this.engine = engine;
        this.route = route;
    }

    @BeforeEach
    void createDatabases(@TempDir Path folder) {
        from = engine.create(folder);
        to = engine.create(folder);
        job = new Job(from, to, route);
    }

    @Test
    void aReplaceFailsIfAPartitionsTriggerKeepsOldRows() {
        from.execute("CREATE TABLE kept AS SELECT 1 n");
        to.execute("""
        CREATE TABLE kept (n int) PARTITION BY LIST (n);
        CREATE TABLE kept_rest PARTITION OF kept DEFAULT;
        INSERT INTO kept VALUES (9);
        CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
        CREATE TRIGGER keep BEFORE DELETE ON kept_rest FOR EACH ROW EXECUTE FUNCTION keep()""");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(replace("kept")), "trigger or rule");
    }

    @Test
    void replacePartitionsEmptiesExactlyTheLeavesThatTheServerRoutesTheRowsTo() {
        from.execute("CREATE TABLE sales (id int, region text, day date, old boolean)");
        to.execute("""
                CREATE TABLE sales (id int, region text, day date, old boolean) PARTITION BY LIST (lower(region));
                CREATE TABLE eu PARTITION OF sales FOR VALUES IN ('eu', 'why?') PARTITION BY RANGE (day);
                CREATE TABLE eu_early PARTITION OF eu FOR VALUES FROM (MINVALUE) TO ('2027-01-02');
                CREATE TABLE eu_late PARTITION OF eu FOR VALUES FROM ('2027-01-02') TO ('2027-01-03');
                CREATE TABLE eu_rest PARTITION OF eu DEFAULT;
                CREATE TABLE us PARTITION OF sales FOR VALUES IN ('us', NULL) PARTITION BY HASH (id);
                CREATE TABLE us_0 PARTITION OF us FOR VALUES WITH (MODULUS 2, REMAINDER 0);
                CREATE SCHEMA other;
                CREATE TABLE other."Us 1" (old boolean, day date, region text, id int);
                ALTER TABLE us ATTACH PARTITION other."Us 1" FOR VALUES WITH (MODULUS 2, REMAINDER 1);
                CREATE TABLE rest PARTITION OF sales DEFAULT PARTITION BY LIST (id);
                CREATE TABLE rest_all PARTITION OF rest DEFAULT""");
        String everyRow =
                "SELECT id, region, day, %s FROM generate_series(1, 4) id, unnest('{EU,why?,us,asia,NULL}'::text[]) region,"
                        + " unnest('{2027-01-01,2027-01-02,2027-01-03,NULL}'::date[]) day";
        for (int rows = 0; rows < 8; rows++) {
            from.execute(
                    "TRUNCATE sales",
                    "INSERT INTO sales SELECT * FROM (" + everyRow.formatted(false) + ") r ORDER BY md5(r::text || "
                            + rows + ") LIMIT " + rows);
            to.execute("TRUNCATE sales", "INSERT INTO sales " + everyRow.formatted(true));
            String byLeaf = "SELECT tableoid::regclass, count(*) FROM sales WHERE old GROUP BY 1";
            List<String> expected = new ArrayList<>(to.query(byLeaf));

            job.run(replacePartitions("sales"));

            for (String touched : to.query("SELECT DISTINCT tableoid::regclass FROM sales WHERE NOT old")) {
                expected.removeIf(leaf -> leaf.startsWith(touched + "|"));
            }
            assertThat(to.query(byLeaf)).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(to.query("SELECT * FROM sales WHERE NOT old"))
                    .containsExactlyInAnyOrderElementsOf(from.query("TABLE sales"));
        }
    }

    @Test
    void partitionsAreFoundInTheTargetsCollationAndMayComeFromPreSql() {
        from.execute("CREATE TABLE words (word text)", "INSERT INTO words VALUES ('Zed')");
        to.execute("""
                CREATE TABLE words (word text COLLATE "und-x-icu") PARTITION BY RANGE (word);
                CREATE TABLE early PARTITION OF words FOR VALUES FROM (MINVALUE) TO ('m');
                INSERT INTO words VALUES ('ant')""");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(replacePartitions("words")), "none of its partitions");

        Load entry = replacePartitions("words")
                .before("CREATE TABLE IF NOT EXISTS late PARTITION OF words FOR VALUES FROM ('m') TO (MAXVALUE)");
        job.run(entry);
        job.run(entry);

        assertThat(to.query("SELECT * FROM words ORDER BY 1")).containsExactly("ant", "Zed");
    }

    @Test
    void partitionsThatTheIncomingColumnsDoNotDecideAreRefused() {
        from.execute("CREATE TABLE a (word text)", "CREATE TABLE b (word text)");
        to.execute(
                "CREATE TABLE a (word text, day date DEFAULT now()) PARTITION BY RANGE ((day + 1))",
                "CREATE TABLE b (word text) PARTITION BY RANGE (word COLLATE \"und-x-icu\")");
        assertFails(Reason.SCHEMA_MISMATCH, () -> job.plan(replacePartitions("a")), "column day");
        assertFails(Reason.SCHEMA_MISMATCH, () -> job.plan(replacePartitions("b")), "collation");
    }

    @Test
    void partitionedParentsAndChildrenNeverCascade() {
        from.execute(
                "CREATE TABLE ships (id int PRIMARY KEY, name text)", "INSERT INTO ships VALUES (1, 'Ada')",
                "CREATE TABLE crew (ship int)", "INSERT INTO crew VALUES (1)");
        to.execute("""
                CREATE TABLE ships (id int PRIMARY KEY, name text) PARTITION BY RANGE (id);
                CREATE TABLE ships_low PARTITION OF ships FOR VALUES FROM (0) TO (10);
                CREATE TABLE ships_high PARTITION OF ships DEFAULT;
                CREATE TABLE crew (ship int REFERENCES ships ON DELETE CASCADE) PARTITION BY RANGE (ship);
                CREATE TABLE crew_low PARTITION OF crew FOR VALUES FROM (0) TO (10);
                CREATE TABLE crew_high PARTITION OF crew DEFAULT;
                CREATE SCHEMA other;
                CREATE TABLE other.crew (ship int REFERENCES ships_low ON DELETE CASCADE);
                INSERT INTO ships VALUES (1, 'old'), (2, 'old'), (11, 'old');
                INSERT INTO crew VALUES (2), (11);
                INSERT INTO other.crew VALUES (1), (2)""");
        from.execute("CREATE TABLE ships_low AS TABLE ships");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(replacePartitions("ships")), "public.crew");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(replace("ships_low")), "public.crew");
        assertFails(
                Reason.CONSTRAINT_VIOLATED,
                () -> job.run(replacePartitions("ships"), replacePartitions("crew")),
                "other.crew");

        to.execute("DELETE FROM other.crew WHERE ship = 2");
        job.run(replacePartitions("ships"), replacePartitions("crew"));
        assertThat(to.query("SELECT * FROM ships ORDER BY 1")).containsExactly("1|Ada", "11|old");
        assertThat(to.query("SELECT * FROM crew ORDER BY 1")).containsExactly("1", "11");

        job.run(replace("crew"), replace("ships"));
        job.run(upsert("ships"));
        assertThat(to.query("SELECT * FROM ships, crew, other.crew o")).containsExactly("1|Ada|1|1");
    }

    @Test
    void aKeyThatOnlyAPartitionHasTiesItsRootAndIsHeeded() {
        from.execute("CREATE TABLE ships AS SELECT 1 id", "CREATE TABLE crew AS SELECT 1 ship");
        to.execute("""
                CREATE TABLE ships (id int PRIMARY KEY);
                CREATE TABLE crew (ship int) PARTITION BY LIST (ship);
                CREATE TABLE crew_all PARTITION OF crew DEFAULT;
                ALTER TABLE crew_all ADD FOREIGN KEY (ship) REFERENCES ships;
                INSERT INTO ships VALUES (9); INSERT INTO crew VALUES (9)""");
        try (Target target = to.target()) {
            assertThat(target.list()).contains(new Relation("crew", Relation.Kind.TABLE, List.of("ships")));
        }

        job.run(replace("ships"), replace("crew"));

        assertThat(to.query("SELECT * FROM ships, crew")).containsExactly("1|1");
    }

    @Test
    void aCycleOfKeysThatAreNeitherNullableNorDeferrableIsReplaced() {
        String tables =
                "CREATE TABLE a (id int PRIMARY KEY, b int NOT NULL); CREATE TABLE b (id int PRIMARY KEY, a int NOT NULL)";
        from.execute(tables, "INSERT INTO a VALUES (1, 2); INSERT INTO b VALUES (2, 1)");
        to.execute(
                tables,
                "INSERT INTO a VALUES (8, 9); INSERT INTO b VALUES (9, 8)",
                "ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES b ON DELETE RESTRICT; ALTER TABLE b ADD FOREIGN KEY (a) REFERENCES a");

        job.run(replace("a"), replace("b"));

        assertThat(to.query("SELECT * FROM a, b")).containsExactly("1|2|2|1");
    }

    @Test
    void everyModeKeepsGrantsIndexesViewsAndTriggers() {
        from.execute("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1)");
        to.execute("""
                CREATE TABLE t (id int PRIMARY KEY, n int) PARTITION BY HASH (id);
                CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0);
                CREATE INDEX by_n ON t (n); CREATE VIEW v AS TABLE t; GRANT SELECT ON t TO pg_monitor;
                CREATE FUNCTION tenfold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n = NEW.n * 10; RETURN NEW; END';
                CREATE TRIGGER tenfold BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION tenfold()""");
        for (Mode mode : Mode.values()) {
            to.execute("DELETE FROM t");
            job.run(new Load("t", mode));
            assertThat(to.query("SELECT *, has_table_privilege('pg_monitor', 't', 'SELECT'), 'by_n'::regclass FROM v"))
                    .containsExactly("1|10|t|by_n");
        }
    }

    @Test
    void onlyAnIndexThatOnConflictCanUseBacksKeys() {
        from.execute("CREATE TABLE excluded (a int, b int, c int, d int)", "INSERT INTO excluded VALUES (1, 1, 1, 1)");
        to.execute("""
                CREATE TABLE excluded (a int UNIQUE DEFERRABLE, b int, c int, d int, UNIQUE (d) INCLUDE (c));
                CREATE UNIQUE INDEX ON excluded (b) WHERE b > 0; CREATE UNIQUE INDEX ON excluded (c, abs(b));
                INSERT INTO excluded VALUES (2, 2, 2, 1)""");
        for (String key : List.of("a", "b", "c")) {
            assertFails(
                    Reason.SCHEMA_MISMATCH, () -> job.plan(upsert("excluded").by(key)), "set `keys` to (d).");
        }
        job.run(upsert("excluded").by("d"));
        assertThat(to.query("TABLE excluded")).containsExactly("1|1|1|1");
    }

    @Test
    void aQuestionMarkIsAnOperatorAndAPlanRunsNothing() {
        from.execute("CREATE TABLE docs (doc jsonb)", "INSERT INTO docs VALUES ('{\"a\": 1}')");
        to.execute(
                "CREATE TABLE docs (doc jsonb)",
                "INSERT INTO docs VALUES ('{\"a\": 0}'), ('{\"b\": 0}')",
                "CREATE SEQUENCE s");
        Load entry = replace("docs")
                .where("doc ? 'a'")
                .before(
                        "SELECT nextval('s'), E'\\';', $a$;$a$",
                        "DO $check$ BEGIN PERFORM nextval('s'); END $check$",
                        "SET LOCAL work_mem = '8MB'")
                .after(
                        "UPDATE docs SET doc = '{}' WHERE doc ?| '{b}'",
                        "CREATE TABLE n AS SELECT nextval('s')",
                        "ANALYZE docs");

        job.plan(entry);
        assertThat(to.query("SELECT is_called FROM s")).containsExactly("f");
        job.run(entry);

        assertThat(to.query("TABLE docs")).containsExactlyInAnyOrder("{\"a\": 1}", "{}");
        assertThat(to.query("TABLE n")).containsExactly("3");
    }

    @Test
    void aBlockThatCommitsFailsAndPublishesNothing() {
        from.execute("CREATE TABLE t AS SELECT 1 n");
        assertFails(Reason.DATABASE_ERROR, () -> job.run(append("t").after("DO 'BEGIN COMMIT; END'")), "postSql[0]");
        assertThat(to.tables()).isEmpty();
    }

    @Test
    void sqlRunsInTheTargetsSchemaAndUnderThePublishTimeout() {
        from.execute("CREATE TABLE t AS SELECT 1 n");
        to.execute(
                "CREATE SCHEMA \"D w\"",
                "CREATE TABLE t AS SELECT 7 n",
                "CREATE TABLE \"D w\".t AS SELECT 8 n",
                "CREATE TABLE \"D w\".days AS SELECT 1 n");
        SessionSettings usual = to.settings("target", TestDatabase.OWNER, Duration.ofMinutes(1));
        SessionSettings settings = new SessionSettings(
                new Endpoint("target", to.url(), "D w", Optional.empty(), Map.of()),
                usual.credentials(),
                usual.owner(),
                usual.connectionName(),
                usual.timeout(),
                new Timeouts(1, 60),
                Map.of());
        try (Source source = from.source();
                Target target = new JdbcPlugin().openTarget(settings)) {
            source.beginSnapshot();
            TargetTable table = replace("t")
                    .before("DELETE FROM t")
                    .where("n IN (TABLE days)")
                    .after("SELECT pg_sleep(1.5)")
                    .of(source);
            target.check(table);
            target.prepare();
            target.loadWhole(
                    List.of(table), List.of(Loads.feed(source, source.describe("t"), Split.WHOLE)), 1, Loads.METER);
        }
        assertThat(to.query("SELECT * FROM public.t, \"D w\".t o")).containsExactly("7|1");
    }

    @Test
    void keysThatTheTargetTakesForOneAreRefusedEvenWithNothingToUpdate() {
        from.execute("CREATE TABLE tags (tag text PRIMARY KEY)", "INSERT INTO tags VALUES ('a'), ('A')");
        to.execute(
                "CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
                "CREATE TABLE tags (tag text COLLATE any_case PRIMARY KEY)");

        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(upsert("tags")), "same key");
        assertThat(to.query("TABLE tags")).isEmpty();

        from.execute("DELETE FROM tags WHERE tag = 'A'");
        job.run(upsert("tags"));
        job.run(upsert("tags"));
        assertThat(to.query("TABLE tags")).containsExactly("a");
    }
}
