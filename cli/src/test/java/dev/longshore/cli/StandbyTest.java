package dev.longshore.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.longshore.servers.FaultProxy;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class StandbyTest {
    private static final PostgresServer PRIMARY = PostgresServer.start(18, Map.of());
    private static final PostgresServer STANDBY = PRIMARY.startStandby(Map.of("max_standby_streaming_delay", "100ms"));

    private final PostgresDatabase primary = Load.withOrders(PRIMARY.createDatabase(), 20_000);
    private final PostgresDatabase standby = STANDBY.database(primary.name());
    private final PostgresDatabase target = PostgresServer.shared(15).createDatabase();

    @AfterAll
    static void stopServers() {
        STANDBY.close();
        PRIMARY.close();
    }

    @BeforeEach
    void awaitReplay() {
        // A commit flushes what came before it.
        primary.execute("SELECT txid_current(), pg_logical_emit_message(true, 'test', '')");
        String written = primary.queryOne("SELECT pg_current_wal_flush_lsn()");
        await().atMost(Duration.ofMinutes(1))
                .until(() -> STANDBY.database("postgres")
                        .queryOne("SELECT pg_last_wal_replay_lsn() >= '" + written + "'")
                        .equals("t"));
    }

    /** The change is replayed while the second split waits to be read. */
    private Load.Result loadDuring(String moreSpec, List<String> seen, String... change) {
        AtomicInteger copies = new AtomicInteger();
        try (FaultProxy proxy = FaultProxy.before(STANDBY)) {
            proxy.observe(sent -> {
                seen.add(sent.sql());
                if (sent.sql().startsWith("COPY") && copies.incrementAndGet() == 2) {
                    primary.execute(change);
                    awaitReplay();
                }
            });
            return new Load(Load.End.via(proxy.url(standby), standby), Load.End.of(target), Load.IN_SPLITS + moreSpec)
                    .run();
        }
    }

    @Test
    void readersShareOneSnapshot() {
        String before = primary.checksum("orders");
        List<String> seen = new CopyOnWriteArrayList<>();
        loadDuring(", backoffLimit: 0", seen, "UPDATE orders SET id = -id WHERE id % 2 = 0")
                .assertSucceeded();
        assertThat(seen).anyMatch(sql -> sql.contains("SET TRANSACTION SNAPSHOT"));
        assertThat(target.checksum("orders")).isEqualTo(before).isNotEqualTo(standby.checksum("orders"));
    }

    @Test
    void aRecoveryConflictIsRetried() {
        loadDuring("", new CopyOnWriteArrayList<>(), "DELETE FROM orders WHERE id % 2 = 0", "VACUUM orders")
                .assertSucceeded();
        assertThat(target.checksum("orders")).isEqualTo(primary.checksum("orders"));
    }

    @Test
    void theLastRecoveryConflictNamesTheRemedy() {
        loadDuring(
                        ", backoffLimit: 0",
                        new CopyOnWriteArrayList<>(),
                        "DELETE FROM orders WHERE id % 2 = 0",
                        "VACUUM orders")
                .assertFailed("ConnectionLost", "hot_standby_feedback", "max_standby_streaming_delay");
        assertThat(target.tables()).isEmpty();
    }

    @Test
    void aStandbyIsNoTarget() {
        new Load(primary, standby, "").run().assertFailed("UnusableDatabase", "standby");
    }
}
