package dev.longshore.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nobody waits for long because of a load's locks, or because of its waits for locks. */
@Timeout(120)
class GivingWayTest {
    private final PostgresDatabase source =
            Load.withOrders(PostgresServer.shared(15).createDatabase(), 20_000);
    private final PostgresDatabase target = PostgresServer.shared(18).createDatabase();

    @ParameterizedTest
    @ValueSource(strings = {"COUNT(*)", "COPY"})
    void anAlterTableGetsThroughALongRead(String statement) {
        // It would take 200 s in that statement, until the change makes the table small.
        source.execute("""
                CREATE FUNCTION dawdle() RETURNS boolean LANGUAGE sql AS $$
                  SELECT pg_sleep(CASE WHEN strpos(current_query(), '%s') > 0 THEN 0.01 ELSE 0 END) IS NOT NULL $$;
                CREATE VIEW slow AS SELECT * FROM orders WHERE dawdle()""".formatted(statement));
        Load.End reader = Load.End.newAccount("reader_", source);
        source.execute(
                "GRANT SELECT ON slow TO " + reader.username(),
                "ALTER ROLE " + reader.username() + " CONNECTION LIMIT 1");
        var running = new Load(reader, Load.End.of(target), "tables: [{name: slow}]").start();
        awaitWait(source, "PgSleep");

        source.execute(
                "SET lock_timeout = '10s'",
                "ALTER TABLE orders ADD c int; TRUNCATE orders; INSERT INTO orders VALUES (1, 'new')");

        running.join().assertSucceeded();
        assertThat(target.query("TABLE slow")).containsExactly("1|new");
    }

    @Test
    void writersQueuedBehindAPublishThatWaitsGetTheirTurn() throws SQLException {
        Load.withOrders(target, 1);
        CompletableFuture<Load.Result> running;
        try (Connection application = target.connect();
                Statement statement = application.createStatement()) {
            statement.execute("BEGIN; UPDATE orders SET note = 'busy'");
            running = new Load(source, target, "").start();
            awaitWait(target, "relation");
            target.execute("SET lock_timeout = '10s'", "INSERT INTO orders VALUES (2, 'queued')");
        }
        running.join().assertSucceeded();
        assertThat(target.checksum("orders")).isEqualTo(source.checksum("orders"));
    }

    @Test
    void aTableThatStaysLockedFailsByName() throws SQLException {
        try (Connection migration = source.connect();
                Statement statement = migration.createStatement()) {
            statement.execute("BEGIN; LOCK orders");
            new Load(source, target, "backoffLimit: 0").run().assertFailed("LockConflict", "orders", "lock timeout");
        }
    }

    private static void awaitWait(PostgresDatabase database, String event) {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> !database.query(
                                "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = '"
                                        + event + "'")
                        .isEmpty());
    }
}
