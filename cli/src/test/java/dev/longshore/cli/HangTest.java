package dev.longshore.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.longshore.servers.Command;
import dev.longshore.servers.FaultProxy;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import dev.longshore.servers.SentStatement;
import dev.longshore.servers.Trap;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class HangTest {
    private static final String IMPATIENT = "stallTimeoutSeconds: 2, backoffLimit: 0";

    private final PostgresDatabase source =
            Load.withOrders(PostgresServer.shared(15).createDatabase(), 20_000);
    private final PostgresDatabase target =
            Load.withOrders(PostgresServer.shared(18).createDatabase(), 10);
    private final String before = target.checksum("orders");

    private void assertTargetAsItWas() {
        assertThat(target.checksum("orders")).isEqualTo(before);
        assertThat(target.tables()).containsExactly("orders");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pg_export_snapshot", "^COPY", "pg_relation_filenode"})
    void aSourceThatStallsEveryTimeFailsTheJob(String statement) {
        try (FaultProxy proxy = FaultProxy.before(source.server())) {
            proxy.arm(SentStatement.matching(statement), Trap.Action.STALL);
            proxy.arm(SentStatement.matching(statement), Trap.Action.STALL);
            new Load(
                            Load.End.via(proxy.url(source), source),
                            Load.End.of(target),
                            "stallTimeoutSeconds: 2, backoffLimit: 1")
                    .run()
                    .assertFailed("Stalled", "The source was silent for 2 s", "stallTimeoutSeconds", "1 retry");
        }
        assertTargetAsItWas();
    }

    @Test
    void aSourceThatStallsOnceIsRetried() {
        try (FaultProxy proxy = FaultProxy.before(source.server())) {
            Trap trap = proxy.arm(SentStatement.matching("^COPY"), Trap.Action.STALL_REPLY);
            new Load(Load.End.via(proxy.url(source), source), Load.End.of(target), "stallTimeoutSeconds: 2")
                    .run()
                    .assertSucceeded();
            assertThat(trap.sprung()).isDone();
        }
        assertThat(target.checksum("orders")).isEqualTo(source.checksum("orders"));
    }

    @Test
    void aSourceThatFallsSilentAltogetherFailsTheJob() {
        try (FaultProxy proxy = FaultProxy.before(source.server())) {
            proxy.observe(sent -> {
                if (sent.sql().startsWith("COPY")) {
                    proxy.stallAll();
                }
            });
            new Load(
                            Load.End.via(proxy.url(source), source),
                            Load.End.of(target),
                            "stallTimeoutSeconds: 2, backoffLimit: 1")
                    .run()
                    .assertFailed("Unreachable", "The source doesn't answer", "1 retry");
        }
        assertTargetAsItWas();
    }

    @ParameterizedTest
    @ValueSource(strings = {"^COPY", "^INSERT INTO .*_receipts"})
    void aTargetThatStallsFailsTheJob(String statement) {
        try (FaultProxy proxy = FaultProxy.before(target.server())) {
            proxy.arm(SentStatement.matching(statement), Trap.Action.STALL);
            new Load(Load.End.of(source), Load.End.via(proxy.url(target), target), IMPATIENT + ", " + Load.IN_SPLITS)
                    .run()
                    .assertFailed("Stalled", "The target was silent for 2 s", "table orders");
        }
        assertTargetAsItWas();
    }

    @Test
    void aSourceBackendThatIsStoppedFailsTheJob() {
        stopTheCopyIn(source, target).assertFailed("Stalled", "The source was silent for 2 s");
        assertTargetAsItWas();
    }

    /** Here it is a write that hangs, and TLS doesn't let go of one when its socket is closed. */
    @Test
    void aTargetBackendThatIsStoppedFailsTheJobEvenUnderTls() {
        try (PostgresServer server = PostgresServer.start(15, Map.of())) {
            server.offerTls();
            PostgresDatabase encrypted = Load.withOrders(server.createDatabase(), 10);
            assertThat(encrypted.queryOne("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"))
                    .isEqualTo("t");
            stopTheCopyIn(encrypted, encrypted).assertFailed("Stalled", "The target was silent for 2 s");
            assertThat(encrypted.checksum("orders")).isEqualTo(before);
        }
    }

    private Load.Result stopTheCopyIn(PostgresDatabase hanging, PostgresDatabase into) {
        source.execute("CREATE VIEW endless AS SELECT a.* FROM orders a,"
                + " generate_series(1, CASE WHEN current_query() LIKE 'COPY%' THEN 100000 ELSE 1 END)");
        var running = new Load(source, into, IMPATIENT + ", tables: [{name: endless, as: orders}]").start();
        String backend = await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> hanging.query(
                                "SELECT pid FROM pg_stat_progress_copy WHERE datname = current_database() AND tuples_processed > 0"),
                        found -> !found.isEmpty())
                .get(0);
        signal("STOP", backend);
        try {
            return running.orTimeout(90, TimeUnit.SECONDS).join();
        } finally {
            signal("CONT", backend);
        }
    }

    private static void signal(String name, String process) {
        new Command(List.of("bash", "-c", "kill -s \"$0\" \"$1\"", name, process)).output();
    }

    @ParameterizedTest
    @ValueSource(strings = {"split: {}", Load.IN_SPLITS})
    void aLongPublishIsNoHangUntilItsOwnTimeout(String split) {
        target.execute("""
                CREATE FUNCTION nap() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(3); RETURN NULL; END $$;
                CREATE TRIGGER nap AFTER INSERT ON orders EXECUTE FUNCTION nap()""");
        new Load(source, target, IMPATIENT + ", publishTimeoutSeconds: 1, " + split)
                .run()
                .assertFailed("Stalled", "The target was silent for 1 s", "publishTimeoutSeconds");
        assertTargetAsItWas();

        new Load(source, target, IMPATIENT + ", " + split).run().assertSucceeded();
        assertThat(target.checksum("orders")).isEqualTo(source.checksum("orders"));
    }

    @Test
    void aViewMayThinkForAsLongAsTheJobAllows() {
        source.execute(
                "CREATE VIEW thinker AS SELECT 1 AS id FROM pg_sleep(CASE WHEN current_query() LIKE 'COPY%' THEN 3 ELSE 0 END)");
        new Load(source, target, IMPATIENT + ", tables: [{name: thinker}]")
                .run()
                .assertFailed("Stalled", "table thinker");
        new Load(source, target, "stallTimeoutSeconds: 30, tables: [{name: thinker}]")
                .run()
                .assertSucceeded();
    }
}
