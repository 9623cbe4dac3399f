package dev.longshore.jdbc;

import static dev.longshore.jdbc.Loads.EPOCH;
import static dev.longshore.jdbc.Loads.METER;
import static dev.longshore.jdbc.Loads.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.Timeouts;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import dev.longshore.spi.Feed;
import dev.longshore.spi.Meter;
import dev.longshore.spi.Source;
import dev.longshore.spi.SourceTable;
import dev.longshore.spi.Target;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading PostgreSQL at the pace of a rate limit or of a slow target. */
@Timeout(120)
final class SlowLaneTest {
    private final PostgresDatabase source = PostgresServer.shared(18).createDatabase();
    private final PostgresDatabase target = PostgresServer.shared(15).createDatabase();

    private static class Paced extends Loads.CountingMeter {
        private final long pace;
        private final boolean announced;

        Paced(long pace, boolean announced) {
            this.pace = pace;
            this.announced = announced;
        }

        @Override
        public void add(long moreRows, long moreBytes) {
            super.add(moreRows, moreBytes);
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(moreBytes) / pace);
        }

        @Override
        public OptionalLong bytesPerSecond() {
            return announced ? OptionalLong.of(pace) : OptionalLong.empty();
        }
    }

    private void copy(Source from, Target to, String name, Meter meter) {
        SourceTable table = from.describe(name);
        Feed feed = sink -> {
            from.read(table, Split.WHOLE, sink, meter);
            return 0;
        };
        to.prepare();
        to.loadWhole(List.of(Loads.table(table, Mode.REPLACE)), List.of(feed), EPOCH, METER);
        to.forget();
    }

    /** Either read would hold its lock for over 20 s. */
    @ParameterizedTest
    @CsvSource({"20000, true, orders", "20000, true, seen", "3000000, false, orders"})
    void aWaitingAlterTableGetsItsTurnAndTheSnapshotSurvives(long pace, boolean limited, String name) {
        source.execute(
                "CREATE TABLE orders AS SELECT n AS id, repeat('x', 500) AS note FROM generate_series(1, "
                        + (limited ? 2000 : 150_000) + ") n",
                "CREATE VIEW seen AS TABLE orders");
        String before = source.checksum(name);
        CompletableFuture<Boolean> reading = new CompletableFuture<>();
        Meter meter = new Paced(pace, limited) {
            @Override
            public void add(long moreRows, long moreBytes) {
                reading.complete(true);
                super.add(moreRows, moreBytes);
            }
        };
        try (Source from = TestDatabase.of(source).source();
                Target to = TestDatabase.of(target).target()) {
            from.beginSnapshot();
            CompletableFuture<Void> altered = reading.thenRunAsync(() -> source.execute(
                    "SET lock_timeout = '10s'", "ALTER TABLE orders ADD extra int", "DELETE FROM orders WHERE id < 9"));
            assertFails(
                    Reason.LOCK_CONFLICT, () -> copy(from, to, name, meter), "table " + name, "gave way to process");
            altered.join();
            copy(from, to, name, METER);
        }
        assertThat(target.checksum(name)).isEqualTo(before);
    }

    @Test
    void aTrickleCarriesTheSameValuesAndCounts() {
        source.execute(
                """
                CREATE TABLE t AS SELECT n AS id, CASE WHEN n % 5 > 0 THEN repeat('é', n * n % 1500) END AS watched,
                  ARRAY[n, NULL] AS whole, ''::bytea AS l, n / 7.0 AS share FROM generate_series(1, 1500) n""",
                "INSERT INTO t (watched) SELECT repeat('x', n) FROM generate_series(1995, 2010) n UNION SELECT repeat('y', 3000000)",
                "CREATE TABLE nothing (id int)");
        try (Source from = TestDatabase.of(source).source();
                Target to = TestDatabase.of(target).target()) {
            Loads.CountingMeter whole = new Loads.CountingMeter();
            copy(from, to, "t", whole);
            for (String idType : List.of("int", "bigint")) {
                target.execute("TRUNCATE t", "ALTER TABLE t ALTER id TYPE " + idType);
                Loads.CountingMeter trickle = new Loads.CountingMeter() {
                    @Override
                    public OptionalLong bytesPerSecond() {
                        return OptionalLong.of(1);
                    }
                };
                copy(from, to, "t", trickle);
                copy(from, to, "nothing", trickle);
                assertThat(target.checksum("t")).isEqualTo(source.checksum("t"));
                assertThat(trickle.rows).isEqualTo(whole.rows);
                assertThat(trickle.bytes).isCloseTo(whole.bytes, withinPercentage(1));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void restingForTheRateLimitIsNoHang(boolean announced) {
        source.execute("CREATE TABLE t AS SELECT repeat('x', 1000) AS note");
        Timeouts impatient = new Timeouts(1, 1);
        try (Source from = new JdbcPlugin().openSource(TestDatabase.of(source).settings("source", impatient));
                Target to = new JdbcPlugin().openTarget(TestDatabase.of(target).settings("target", impatient))) {
            copy(from, to, "t", new Paced(400, announced));
        }
        assertThat(target.checksum("t")).isEqualTo(source.checksum("t"));
    }
}
