package dev.longshore.jdbc.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.JdbcSession;
import dev.longshore.jdbc.engine.Role;
import dev.longshore.protocol.Endpoint;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Timeouts;
import dev.longshore.servers.FaultProxy;
import dev.longshore.servers.Host;
import dev.longshore.servers.MysqlDatabase;
import dev.longshore.servers.MysqlServer;
import dev.longshore.servers.RequestReader;
import dev.longshore.spi.Credentials;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Relation;
import dev.longshore.spi.SessionSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MysqlSessionTest {
    static SessionSettings settings(MysqlDatabase database, String url, String password, int timeoutSeconds) {
        return new SessionSettings(
                new Endpoint("source", url, "", Optional.empty(), Map.of()),
                Optional.of(new Credentials(database.username(), password)),
                "0123456789ab",
                "longshore/test",
                Duration.ofSeconds(timeoutSeconds),
                Timeouts.NONE,
                Map.of());
    }

    private static final class Plain extends JdbcSession {
        Plain(MysqlDatabase database, String url, String password, int timeoutSeconds) {
            super(Database.open(new MysqlDialect(), settings(database, url, password, timeoutSeconds), Role.TARGET));
        }

        Plain(MysqlDatabase database, String options) {
            this(database, database.url() + options, database.password(), 30);
        }

        List<String> ask(String sql) {
            return database.call("asking", () -> database.strings(sql));
        }

        Database database() {
            return database;
        }

        List<Relation> list() {
            return database.call("listing", this::relations);
        }
    }

    private static void assertFails(Reason reason, org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        LoadException.class,
                        e -> assertThat(e.failure().reason()).as(e.getMessage()).isEqualTo(reason));
    }

    @ParameterizedTest
    @EnumSource
    void aUrlCannotUndoTheSessionsSettings(MysqlServer.Flavor flavor) {
        MysqlDatabase database = MysqlServer.shared(flavor).createDatabase();
        database.execute(
                "CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE c (p int, FOREIGN KEY (p) REFERENCES p (id)); CREATE VIEW v AS SELECT 1 a");
        try (Plain session = new Plain(
                database,
                "?ALLOWMULTIQUERIES=true&initSql=DROP VIEW v&useSSL=false&serverTimezone=Asia/Tokyo&characterEncoding=utf8")) {
            String text = "it's \\ \0 \" 😀";
            assertThat(session.ask("SELECT " + session.database().literal(text)))
                    .containsExactly(text);
            assertThat(session.ask("SELECT CONCAT_WS(' ', @@time_zone, @@wait_timeout, @@lock_wait_timeout)"))
                    .containsExactly("+00:00 30 2");
            assertFails(Reason.DATABASE_ERROR, () -> session.ask("SELECT 1; DROP VIEW v"));
            assertFails(Reason.TABLE_NOT_FOUND, () -> session.ask("SELECT * FROM missing"));
            assertThat(session.list())
                    .containsExactly(
                            new Relation("c", Relation.Kind.TABLE, List.of("p")),
                            new Relation("p", Relation.Kind.TABLE, List.of()),
                            new Relation("v", Relation.Kind.VIEW, List.of()));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFailureToConnectHasItsReason(MysqlServer.Flavor flavor) {
        MysqlDatabase database = MysqlServer.shared(flavor).createDatabase();
        String password = database.password();
        assertFails(Reason.AUTHENTICATION_FAILED, () -> new Plain(database, database.url(), "wrong", 30));
        assertFails(Reason.UNUSABLE_DATABASE, () -> new Plain(database, "_missing"));
        assertFails(
                Reason.UNUSABLE_DATABASE,
                () -> new Plain(database, database.server().database("").url(), password, 30));
        assertFails(
                Reason.UNREACHABLE,
                () -> new Plain(database, "jdbc:mysql://127.0.0.1:" + Host.unusedPort() + "/a", password, 30));
        assertFails(
                Reason.INVALID_SPEC,
                () -> new Plain(database, database.url().replace("://", ":sequential://"), password, 30));
    }

    @ParameterizedTest
    @EnumSource
    void anAbandonedStatementIsEndedByTheNextSession(MysqlServer.Flavor flavor) throws Exception {
        MysqlDatabase database = MysqlServer.shared(flavor).createDatabase();
        String running =
                "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'SELECT BENCHMARK%'";
        try (Plain busy = new Plain(database, "")) {
            Future<?> call = CompletableFuture.runAsync(() -> busy.ask("SELECT BENCHMARK(1e9, SHA2('a', 512))"));
            while (database.query(running).isEmpty() && !call.isDone()) {
                Thread.sleep(20);
            }
            busy.abandon();
            assertThat(database.query(running)).hasSize(1);
            assertThat(call).isNotDone();

            new Plain(database, "").close();

            assertThatThrownBy(() -> call.get(20, TimeUnit.SECONDS)).hasCauseInstanceOf(LoadException.class);
        }
    }

    @Test
    void aServerThatAsksForAFileGetsNothing(@TempDir Path folder) throws IOException {
        MysqlDatabase database = MysqlServer.shared(MysqlServer.Flavor.MARIADB).createDatabase();
        database.execute("CREATE TABLE t (line text)");
        String load =
                "LOAD DATA LOCAL INFILE '" + Files.writeString(folder.resolve("file"), "private") + "' INTO TABLE t";
        byte[] swapped = ByteBuffer.allocate(5 + load.length())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(1 + load.length())
                .put((byte) 3)
                .put(load.getBytes(StandardCharsets.US_ASCII))
                .array();
        Supplier<RequestReader> swapping = () -> {
            RequestReader plain = database.server().newRequestReader();
            return (client, sink) -> plain.read(
                    client,
                    (message, sql) -> sink.accept(sql.equals(Optional.of("SELECT 42")) ? swapped : message, sql));
        };
        try (FaultProxy proxy = FaultProxy.start(
                        Host.LOOPBACK.address(),
                        new InetSocketAddress(
                                database.server().host(), database.server().port()),
                        swapping);
                Plain session = new Plain(
                        database,
                        proxy.url(database) + "?allowLocalInfile=true&initSql=" + load,
                        database.password(),
                        30)) {
            assertThatThrownBy(() -> session.ask("SELECT 42")).hasMessageContaining("asked for file");
        }
        assertThat(database.query("SELECT line FROM t")).isEmpty();
    }

    @Test
    void aPausedReaderKeepsItsResultAndASilentSessionIsEnded() throws Exception {
        MysqlDatabase database = MysqlServer.shared(MysqlServer.Flavor.MARIADB).createDatabase();
        try (Plain idle = new Plain(database, database.url(), database.password(), 2);
                Plain reader = new Plain(database, database.url(), database.password(), 2);
                Statement statement = reader.database().plain()) {
            statement.setFetchSize(1);
            ResultSet rows = statement.executeQuery("SELECT REPEAT('x', 10000) FROM seq_1_to_4000");
            Thread.sleep(4000);
            int count = 0;
            while (rows.next()) {
                count++;
            }
            assertThat(count).isEqualTo(4000);
            assertFails(Reason.CONNECTION_LOST, () -> idle.ask("SELECT 1"));
        }
    }
}
