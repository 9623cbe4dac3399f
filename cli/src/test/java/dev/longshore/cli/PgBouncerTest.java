package dev.longshore.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.servers.PgBouncer;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class PgBouncerTest {
    private static final int POOL_SIZE = 4;
    private static final String SESSION_STATE = """
            SELECT name || '=' || setting FROM pg_settings
            UNION ALL SELECT statement FROM pg_prepared_statements
            UNION ALL SELECT relname::text FROM pg_class WHERE relpersistence = 't'
            UNION ALL SELECT objid::text FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()""";

    private final PostgresServer server = PostgresServer.shared(15);
    private final PostgresDatabase source = Load.withOrders(server.createDatabase(), 20_000);
    private final PostgresDatabase target = server.createDatabase();

    @BeforeAll
    static void needPgBouncer() {
        Skipping.ifThereIs(PgBouncer.obstacle(), "the PgBouncer tests");
    }

    private Load through(PgBouncer bouncer, String moreSpec) {
        return new Load(Load.End.via(bouncer.url(source), source), Load.End.via(bouncer.url(target), target), moreSpec);
    }

    @ParameterizedTest
    @ValueSource(strings = {"transaction", "session"})
    void loadsAndLeavesNothingForOtherClients(String poolMode) throws Exception {
        // Enough tables for the driver to want to prepare its statements.
        IntStream.range(0, 12).forEach(n -> source.execute("CREATE TABLE small_" + n + " AS SELECT " + n + " AS id"));
        try (PgBouncer bouncer = PgBouncer.before(server, poolMode, POOL_SIZE)) {
            Set<String> usual = stateOfEveryPooledSession(bouncer);
            for (int run = 0; run < 2; run++) {
                through(bouncer, Load.IN_SPLITS + ", backoffLimit: 0").run().assertSucceeded();
                assertThat(target.tables()).isEqualTo(source.tables());
                source.tables()
                        .forEach(table -> assertThat(target.checksum(table)).isEqualTo(source.checksum(table)));
            }
            assertThat(stateOfEveryPooledSession(bouncer)).hasSameElementsAs(usual);
        }
    }

    private Set<String> stateOfEveryPooledSession(PgBouncer bouncer) throws SQLException {
        Set<String> state = new HashSet<>();
        List<Connection> clients = new ArrayList<>();
        try {
            for (int index = 0; index < 2 * POOL_SIZE; index++) {
                String url = bouncer.url(index % 2 == 0 ? source : target) + "?prepareThreshold=0";
                Connection client = DriverManager.getConnection(url, server.username(), server.password());
                clients.add(client);
                client.setAutoCommit(false);
                try (ResultSet rows = client.createStatement().executeQuery(SESSION_STATE)) {
                    while (rows.next()) {
                        state.add(rows.getString(1));
                    }
                }
            }
            for (Connection client : clients) {
                client.commit();
            }
        } finally {
            for (Connection client : clients) {
                client.close();
            }
        }
        return state;
    }

    @Test
    void theSettingsStillHoldInEachTransaction() throws Exception {
        source.execute("CREATE VIEW settings AS SELECT current_setting('row_security') AS read_with");
        target.execute(
                "CREATE TABLE settings (read_with text, written_with text DEFAULT current_setting('lock_timeout'))");
        try (PgBouncer bouncer = PgBouncer.before(server, "transaction", POOL_SIZE)) {
            stateOfEveryPooledSession(bouncer);
            through(bouncer, "tables: [{name: settings}]").run().assertSucceeded();
        }
        assertThat(target.query("TABLE settings")).containsExactly("off|2s");
    }

    @Test
    void statementModeAndAWrongPasswordAreRefusedByName() throws Exception {
        try (PgBouncer bouncer = PgBouncer.before(server, "statement", POOL_SIZE)) {
            through(bouncer, "").run().assertFailed("UnusableDatabase", "pool_mode");
            new Load(new Load.End(bouncer.url(source), server.username(), "wrong"), Load.End.of(target), "")
                    .run()
                    .assertFailed("AuthenticationFailed", "source.secretRef");
        }
    }

    /** A publish that kept the snapshot from before its locks would miss the rows of whoever it waited for. */
    @Test
    void aTargetThatDefaultsToRepeatableReadIsStillWrittenAtReadCommitted() throws Exception {
        source.execute("CREATE TABLE levels AS SELECT 1 AS id");
        target.execute(
                "CREATE TABLE levels (id int, level text DEFAULT current_setting('transaction_isolation'))",
                "ALTER DATABASE " + target.name() + " SET default_transaction_isolation = 'repeatable read'");
        try (PgBouncer bouncer = PgBouncer.before(server, "transaction", POOL_SIZE)) {
            through(bouncer, "tables: [{name: levels}]").run().assertSucceeded();
        }
        assertThat(target.query("TABLE levels")).containsExactly("1|read committed");
    }
}
