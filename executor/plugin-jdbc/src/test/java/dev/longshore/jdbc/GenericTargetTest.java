package dev.longshore.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.longshore.jdbc.TestDatabase.Engine;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Meter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

final class GenericTargetTest {
    private static final String TABLE = "CREATE TABLE t (id INTEGER)";

    /** Set {@code seed}, and {@code tables} for each database, to try more. */
    @ParameterizedTest
    @MethodSource("dev.longshore.jdbc.EveryPairTest#engines")
    void extremeValuesComeBackOrAreRefusedByName(Engine engine, @TempDir Path folder) throws SQLException {
        Random random = new Random(Long.getLong("seed", 1) + engine.name().hashCode());
        List<Specimen> specimens = new ArrayList<>();
        for (Specimen each : Specimen.of(engine, random)) {
            specimens.add(each);
            each.rare()
                    .forEach(value ->
                            specimens.add(new Specimen(each.family(), each.type(), List.of(value), List.of())));
        }
        Collections.shuffle(specimens, random);
        TestDatabase start = engine.create(folder);
        TestDatabase between = Engine.FIREBIRD.create(folder);
        TestDatabase end = engine.create(folder);
        for (int i = 0; i < Math.min(specimens.size(), Integer.getInteger("tables", 2)); i++) {
            SpecimenTable table = new SpecimenTable("t" + i, List.of(specimens.get(i)));
            try (Connection original = start.connect()) {
                table.create(engine, original);
                try {
                    Loads.load(start, between, Mode.CREATE, Loads.Route.WHOLE, table.name());
                    Loads.load(between, end, Mode.CREATE, Loads.Route.WHOLE, table.name());
                } catch (LoadException e) {
                    assertThat(e.failure().reason()).as(e.getMessage()).isIn(Reason.BAD_VALUE, Reason.SCHEMA_MISMATCH);
                    assertThat(e.getMessage()).contains(table.name(), "column c0");
                    continue;
                }
                try (Connection copy = end.connect()) {
                    assertThat(table.read(engine, copy)).isEqualTo(table.read(engine, original));
                }
            }
        }
    }

    /** Neither would see the other's uncommitted rows, so without a lock the table would end with both. */
    @Test
    void aReplaceWaitsForAnotherJobsReplace(@TempDir Path folder) throws Exception {
        TestDatabase to = Engine.FIREBIRD.create(folder).execute(TABLE);
        Job first = new Job(
                Engine.H2.create(folder).execute(TABLE, "INSERT INTO t VALUES (1)"),
                to,
                Loads.Route.STAGED,
                "aaaaaaaaaaaa");
        Job second = new Job(
                Engine.H2.create(folder).execute(TABLE, "INSERT INTO t VALUES (2)"),
                to,
                Loads.Route.STAGED,
                "bbbbbbbbbbbb");
        CountDownLatch staged = new CountDownLatch(1);
        var later = new FutureTask<>(() -> second.load(staged::countDown, Loads.METER, Job.replace("t")));
        Meter holdingTheCommit = new Loads.CountingMeter() {
            private int checks;

            @Override
            public void checkLease() {
                // The second check is the last step before the commit.
                if (++checks == 2) {
                    new Thread(later).start();
                    await().atMost(Duration.ofMinutes(1)).until(() -> staged.getCount() == 0);
                    assertThatThrownBy(() -> later.get(2, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);
                }
            }
        };

        first.load(() -> {}, holdingTheCommit, Job.replace("t"));
        later.get(1, TimeUnit.MINUTES);

        assertThat(to.query("SELECT id FROM t")).containsExactly("2");
        assertThat(to.tables()).containsExactly("t");
    }
}
