package dev.longshore.jdbc;

import static dev.longshore.jdbc.Job.append;
import static dev.longshore.jdbc.Job.replace;
import static dev.longshore.jdbc.Job.upsert;
import static dev.longshore.jdbc.Loads.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.longshore.jdbc.Job.Load;
import dev.longshore.jdbc.TestDatabase.Engine;
import dev.longshore.protocol.Reason;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Tables tied by foreign keys publish together, and no key's action reaches a table outside the unit. */
@ParameterizedClass
@MethodSource("dev.longshore.jdbc.ModesContractTest#everyTarget")
final class ForeignKeysContractTest {
    private static final List<String> ACTIONS = List.of("NO ACTION", "RESTRICT", "CASCADE", "SET NULL");

    private final Engine engine;
    private final Loads.Route route;
    private TestDatabase from;
    private TestDatabase to;
    private Job job;

    ForeignKeysContractTest(Engine engine, Loads.Route route) {
        this.engine = engine;
        this.route = route;
    }

    @BeforeEach
    void createDatabases(@TempDir Path folder) {
        from = Engine.H2.create(folder);
        to = engine.create(folder);
        job = new Job(from, to, route);
    }

    private List<String> actions() {
        return engine == Engine.DUCKDB ? ACTIONS.subList(0, 2) : ACTIONS;
    }

    private List<String> rows(TestDatabase database, String table) {
        return database.query("SELECT * FROM " + table + " ORDER BY 1");
    }

    @Test
    void aParentIsReplacedUnderOutsideChildrenThatStillFindTheirs() {
        from.execute(
                "CREATE TABLE ships (id INTEGER PRIMARY KEY, name VARCHAR(9))",
                "INSERT INTO ships VALUES (1, 'Ada'), (2, 'Bo')");
        for (String action : actions()) {
            to.execute(
                    "CREATE TABLE ships (id INTEGER PRIMARY KEY, name VARCHAR(9) UNIQUE, note VARCHAR(9) DEFAULT 'none')",
                    "CREATE TABLE crew (ship INTEGER REFERENCES ships (id) ON DELETE " + action + ")",
                    "INSERT INTO ships VALUES (1, 'old', 'mine'), (8, 'Bo', 'mine'), (9, 'Cy', 'mine')",
                    "INSERT INTO crew VALUES (1), (9), (NULL)");

            assertFails(
                    Reason.CONSTRAINT_VIOLATED,
                    () -> job.run(replace("ships")),
                    "ships",
                    engine == Engine.DUCKDB ? "referring table" : "crew refer",
                    engine == Engine.DUCKDB ? "earlier job" : "replace both");
            assertThat(rows(to, "ships")).containsExactly("1|old|mine", "8|Bo|mine", "9|Cy|mine");

            Load entry = replace("ships").before("DELETE FROM crew WHERE ship = 9");
            if (engine == Engine.DUCKDB) {
                assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(entry), "earlier job");
                to.execute(
                        "DELETE FROM crew WHERE ship IS NOT NULL",
                        "UPDATE ships SET name = 'Ada' WHERE id = 1",
                        "INSERT INTO crew VALUES (1)");
            }
            job.run(entry);
            assertThat(rows(to, "ships")).containsExactly("1|Ada|none", "2|Bo|none");
            assertThat(rows(to, "crew")).containsExactlyInAnyOrder("1", "null");
            to.execute("DROP TABLE crew", "DROP TABLE ships");
        }
    }

    @Test
    void replaceWhereReachesNoRowOutsideItsCondition() {
        from.execute(
                "CREATE TABLE ships (id INTEGER PRIMARY KEY, dock INTEGER, tows INTEGER)",
                "INSERT INTO ships VALUES (2, 7, NULL)");
        to.execute(
                "CREATE TABLE ships (id INTEGER PRIMARY KEY, dock INTEGER, tows INTEGER REFERENCES ships (id)"
                        + engine.onDeleteCascade() + ")",
                "INSERT INTO ships VALUES (1, 7, NULL)",
                "INSERT INTO ships VALUES (3, 8, 1), (4, 7, 1)");
        Load entry = replace("ships").where("dock = 7");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(entry), "refer to rows");

        from.execute("INSERT INTO ships VALUES (1, 7, 2), (3, 7, NULL)");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(entry), "replaceWhere");

        from.execute("DELETE FROM ships WHERE id = 3");
        if (engine == Engine.DUCKDB) {
            assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(entry), "earlier job");
            assertThat(rows(to, "ships")).containsExactly("1|7|null", "3|8|1", "4|7|1");
            return;
        }
        job.run(entry);
        assertThat(rows(to, "ships")).containsExactly("1|7|2", "2|7|null", "3|8|1");
    }

    @Test
    void anUpdateNeverCascadesOutOfTheUnit() {
        if (engine == Engine.DUCKDB) {
            return; // Its keys have no actions.
        }
        from.execute(
                "CREATE TABLE ships (id INTEGER PRIMARY KEY, code INTEGER)",
                "CREATE TABLE crew (id INTEGER PRIMARY KEY, code INTEGER)",
                "INSERT INTO ships VALUES (1, 10), (2, 21)");
        to.execute(
                "CREATE TABLE ships (id INTEGER PRIMARY KEY, code INTEGER UNIQUE)",
                "CREATE TABLE crew (id INTEGER PRIMARY KEY, code INTEGER REFERENCES ships (code) ON UPDATE CASCADE)",
                "INSERT INTO ships VALUES (1, 10), (2, 20)",
                "INSERT INTO crew VALUES (1, 10)");
        job.run(upsert("ships"));

        from.execute("UPDATE ships SET code = 11 WHERE id = 1");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(upsert("ships")), "crew", "ON UPDATE");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(replace("ships")));
        assertThat(rows(to, "crew")).containsExactly("1|10");

        job.run(upsert("crew"), upsert("ships"));
        assertThat(rows(to, "crew")).containsExactly("1|11");
    }

    @Test
    void childrenOfAKeyThatTheTargetMakesKeepTheirParents() {
        from.execute("CREATE TABLE ships (name VARCHAR(9) PRIMARY KEY)", "INSERT INTO ships VALUES ('Bo')");
        String identity = engine.identity(to);
        to.execute(
                "CREATE TABLE ships (id INTEGER " + identity + " PRIMARY KEY, name VARCHAR(9) UNIQUE)",
                "CREATE TABLE crew (ship INTEGER REFERENCES ships (id)" + engine.onDeleteCascade() + ")",
                "INSERT INTO ships (name) VALUES ('Ada'), ('Bo')",
                "INSERT INTO crew VALUES (2)");

        job.run(replace("ships"));
        assertThat(rows(to, "ships")).containsExactly("2|Bo");

        from.execute("ALTER TABLE ships DROP PRIMARY KEY");
        assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(replace("ships")), "no unique key");
        assertThat(rows(to, "crew")).containsExactly("2");
    }

    /**
     * Four tables, of which each refers to two at random, so that chains, diamonds, cycles and self-references come up.
     * A load must succeed exactly if the rows that its modes call for satisfy the keys.
     */
    @Test
    void anyShapeAndMixOfModesGivesTheRowsThatTheModesCallFor() {
        int succeeded = 0;
        int rounds = engine == Engine.FIREBIRD ? 4 : 12;
        for (int seed = 0; seed < rounds; seed++) {
            succeeded +=
                    loadsAsModelled(new Random(31L * seed + (route == Loads.Route.WHOLE ? 1 : 0)), "s" + seed + "_")
                            ? 1
                            : 0;
        }
        assertThat(succeeded).isBetween(engine == Engine.DUCKDB || engine == Engine.FIREBIRD ? 1 : 3, rounds - 1);
    }

    private record Row(int id, int left, int right, int dock) {
        String values() {
            return id + ", " + (left == 0 ? "null" : left) + ", " + (right == 0 ? "null" : right) + ", " + dock;
        }
    }

    private boolean loadsAsModelled(Random random, String prefix) {
        int tables = 4;
        int[] left = random.ints(tables, 0, tables).toArray();
        int[] right = random.ints(tables, 0, tables).toArray();
        boolean duckdb = engine == Engine.DUCKDB;
        for (int t = 1; duckdb && t < tables; t++) {
            // A key can refer only to a table that is there, and can't be added later.
            left[t] %= t;
            right[t] %= t;
        }
        // Old rows have the ids 1 to 4, and new ones 2 to 5, so only a reference to 1 or 5 can dangle.
        List<List<Row>> old = new ArrayList<>();
        List<Map<Integer, Row>> expected = new ArrayList<>();
        List<Load> entries = new ArrayList<>();
        for (int t = 0; t < tables; t++) {
            from.execute(
                    "CREATE TABLE " + prefix + t + " (id INTEGER PRIMARY KEY, l INTEGER, r INTEGER, dock INTEGER)");
            to.execute("CREATE TABLE " + prefix + t + " (id INTEGER PRIMARY KEY, l INTEGER"
                    + inline(t, prefix + left[t], random) + ", r INTEGER" + inline(t, prefix + right[t], random)
                    + ", dock INTEGER)");
            old.add(IntStream.rangeClosed(1, 4)
                    .mapToObj(id -> new Row(id, random.nextInt(5), 2 + random.nextInt(3), id == 4 ? 8 : 7))
                    .toList());
            insert(to, prefix + t, old.get(t));
            Map<Integer, Row> rows = new TreeMap<>();
            old.get(t).forEach(row -> rows.put(row.id(), row));
            expected.add(rows);

            int kind = t == 0 ? 0 : random.nextInt(6);
            List<Integer> ids = kind == 2 ? List.of(5, 3, 2) : kind == 4 ? List.of(5) : List.of(5, 4, 3, 2);
            List<Row> incoming = ids.stream()
                    .map(id -> new Row(id, 2 + random.nextInt(3), random.nextInt(8) == 0 ? 5 : 0, 7))
                    .toList();
            insert(from, prefix + t, incoming);
            if (kind < 5) {
                rows.values().removeIf(row -> kind < 2 || (kind == 2 && row.dock() == 7));
                incoming.forEach(row -> rows.put(row.id(), row));
                String name = prefix + t;
                entries.add(
                        kind < 2
                                ? replace(name)
                                : kind == 2
                                        ? replace(name).where("dock = 7")
                                        : kind == 3 ? upsert(name) : append(name));
            }
        }
        boolean consistent = true;
        for (int t = 0; t < tables; t++) {
            if (duckdb && t == 0) {
                continue;
            } else if (engine != Engine.SQLITE && !duckdb) {
                to.execute(
                        "ALTER TABLE " + prefix + t + " ADD FOREIGN KEY (l)" + references(prefix + left[t], random),
                        "ALTER TABLE " + prefix + t + " ADD FOREIGN KEY (r)" + references(prefix + right[t], random));
            }
            for (Row row : expected.get(t).values()) {
                consistent &= row.left() == 0 || expected.get(left[t]).containsKey(row.left());
                consistent &= row.right() == 0 || expected.get(right[t]).containsKey(row.right());
            }
        }
        Collections.shuffle(entries, random);
        Load[] unit = entries.toArray(Load[]::new);

        if (consistent && duckdb) {
            Throwable refusal = catchThrowable(() -> job.run(unit));
            if (refusal != null) {
                assertThat(refusal).hasMessageContaining("DuckDB can't delete a row");
                consistent = false;
            }
        } else if (consistent) {
            job.run(unit);
        } else {
            assertFails(Reason.CONSTRAINT_VIOLATED, () -> job.run(unit));
        }

        for (int t = 0; t < tables; t++) {
            Collection<Row> rows = consistent ? expected.get(t).values() : old.get(t);
            assertThat(rows(to, prefix + t))
                    .as("%s%d after %s", prefix, t, entries)
                    .isEqualTo(rows.stream()
                            .map(row -> row.values().replace(", ", "|"))
                            .toList());
        }
        return consistent;
    }

    /** SQLite can't add a key later, and needs neither its table nor its rows yet. */
    private String inline(int table, String parent, Random random) {
        return engine == Engine.SQLITE || (engine == Engine.DUCKDB && table > 0) ? references(parent, random) : "";
    }

    private String references(String parent, Random random) {
        return " REFERENCES " + parent + " (id) ON DELETE "
                + actions().get(random.nextInt(actions().size()));
    }

    private static void insert(TestDatabase database, String table, List<Row> rows) {
        database.execute(rows.stream()
                .map(Row::values)
                .collect(Collectors.joining("), (", "INSERT INTO " + table + " VALUES (", ")")));
    }
}
