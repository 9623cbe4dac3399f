package dev.longshore.jdbc;

import static dev.longshore.jdbc.Job.append;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.jdbc.TestDatabase.Engine;
import dev.longshore.protocol.Publication;
import dev.longshore.spi.Increment;
import dev.longshore.spi.Source;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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
