package dev.longshore.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultProxyTest {
    private static final Duration DEADLINE = Duration.ofSeconds(30);
    private static final Predicate<SentStatement> SECOND_COMMIT = SentStatement.commitAfter("VALUES \\(2\\)");

    private final PostgresDatabase database = PostgresServer.shared(15).createDatabase();
    private final FaultProxy proxy = FaultProxy.before(database.server());

    @BeforeEach
    void createTable() {
        database.execute("CREATE TABLE numbers (n int)");
    }

    @AfterEach
    void closeProxy() {
        proxy.close();
    }

    @ParameterizedTest
    @CsvSource({"CUT, 1", "DROP_REPLY, 2"})
    void clientLosesItsConnectionWhetherOrNotTheCommitRan(Trap.Action action, long committed) {
        Trap trap = proxy.arm(SECOND_COMMIT, action);

        assertThatThrownBy(() -> commitTwice().join()).hasMessageContaining("I/O error");
        assertThat(trap.awaitSprung(DEADLINE).earlier()).containsExactly("INSERT INTO numbers VALUES (2)");
        assertThat(rows()).isEqualTo(committed);
    }

    @ParameterizedTest
    @CsvSource({"STALL, 1", "STALL_REPLY, 2"})
    void stalledConnectionGoesOnWhenWoken(Trap.Action action, long committed) {
        Trap trap = proxy.arm(SECOND_COMMIT, action);
        CompletableFuture<Void> client = commitTwice();
        trap.awaitSprung(DEADLINE);

        assertThat(rows()).isEqualTo(committed);
        assertThat(client).isNotDone();
        trap.wake();
        client.join();
        assertThat(rows()).isEqualTo(2);
    }

    @Test
    void lateCommitRunsAfterItsClientHasGivenUp() {
        Trap trap = proxy.arm(SECOND_COMMIT, Trap.Action.DELIVER_LATE);

        assertThatThrownBy(() -> commitTwice().join()).hasMessageContaining("I/O error");
        assertThat(rows()).isEqualTo(1);
        trap.wake();
        await().until(() -> rows() == 2);
    }

    @Test
    void nothingPassesWhileAllIsStalled() {
        proxy.stallAll();
        CompletableFuture<Void> client = commitTwice();

        assertThatThrownBy(() -> client.get(300, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
        proxy.wakeAll();
        client.join();
        assertThat(rows()).isEqualTo(2);
    }

    private long rows() {
        return database.queryLong("SELECT count(*) FROM numbers");
    }

    /** The driver prepares COMMIT once, so the second one passes without its text. */
    private CompletableFuture<Void> commitTwice() {
        return CompletableFuture.runAsync(() -> {
            try (Connection connection =
                            DriverManager.getConnection(proxy.url(database), database.username(), database.password());
                    Statement statement = connection.createStatement()) {
                connection.setAutoCommit(false);
                for (int n = 1; n <= 2; n++) {
                    statement.execute("INSERT INTO numbers VALUES (" + n + ")");
                    connection.commit();
                }
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });
    }
}
