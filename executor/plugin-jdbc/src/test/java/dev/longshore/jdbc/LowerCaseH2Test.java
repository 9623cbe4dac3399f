package dev.longshore.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.jdbc.Loads.Route;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With DATABASE_TO_LOWER, H2's catalog spells the names of types in lower case too. */
final class LowerCaseH2Test {
    @TempDir
    Path folder;

    private TestDatabase database(String name) {
        return new TestDatabase("jdbc:h2:" + folder.resolve(name) + ";DATABASE_TO_LOWER=TRUE", Optional.empty());
    }

    @Test
    void everyTypeArrivesInANewTableAndInAnExistingOne() {
        TestDatabase from = database("from").execute("""
                CREATE TABLE t (id INTEGER PRIMARY KEY, b BOOLEAN, r DOUBLE PRECISION, n NUMERIC(5, 2), s VARCHAR(9),
                  d DATE, z TIMESTAMP WITH TIME ZONE, j JSON, e ENUM('a', 'B'))""", """
                INSERT INTO t VALUES (1, TRUE, 0.5, 1.25, 'Text', DATE '2027-01-02',
                  TIMESTAMP WITH TIME ZONE '2027-01-02 03:04:05+00', JSON '{"k":1}', 'B')""");
        TestDatabase to = database("to");
        Job job = new Job(from, to, Route.STAGED);

        job.run(Job.append("t"));
        job.run(Job.upsert("t"));

        assertThat(to.query("TABLE t")).hasSize(1).isEqualTo(from.query("TABLE t"));
        assertThat(to.tables()).containsExactly("t");
    }

    @Test
    void keysAndIdentitiesAreSeen() {
        TestDatabase from = database("from").execute("CREATE TABLE t (id INTEGER)", "INSERT INTO t VALUES (7)");
        TestDatabase to = database("to")
                .execute(
                        "CREATE TABLE t (id INTEGER GENERATED ALWAYS AS IDENTITY PRIMARY KEY)",
                        "CREATE TABLE child (id INTEGER REFERENCES t ON DELETE CASCADE)");
        Job job = new Job(from, to, Route.STAGED);

        job.run(Job.upsert("t"));
        to.execute("INSERT INTO child VALUES (7)");
        job.run(Job.replace("t"));
        to.execute("INSERT INTO t DEFAULT VALUES");

        assertThat(to.query("SELECT id FROM t ORDER BY 1")).containsExactly("7", "8");
        assertThat(to.query("TABLE child")).containsExactly("7");
    }
}
