package dev.longshore.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A real PgBouncer on loopback, before every database of a test server, for its superuser. */
public final class PgBouncer implements AutoCloseable {
    private static final Duration START_DEADLINE = Duration.ofSeconds(30);

    private final int port = Host.unusedPort();
    private final ScratchFolder folder = new ScratchFolder("pgbouncer");
    private final Process process;

    private PgBouncer(PostgresServer server, String poolMode, int poolSize) throws IOException {
        Files.writeString(
                folder.path().resolve("users"), "\"%s\" \"%s\"\n".formatted(server.username(), server.password()));
        Files.writeString(folder.path().resolve("pgbouncer.ini"), """
                [databases]
                * = host=%s port=%d
                [pgbouncer]
                listen_addr = %s
                listen_port = %d
                unix_socket_dir =
                auth_type = scram-sha-256
                auth_file = users
                pool_mode = %s
                default_pool_size = %d
                server_round_robin = 1
                """.formatted(
                        server.host(), server.port(), Host.LOOPBACK.address(), port, poolMode, poolSize));
        process = Host.LOOPBACK
                .serverCommand(folder.path(), List.of(installer().output(), "pgbouncer.ini"))
                .start(folder.path().resolve("log"));
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    private static Command installer() {
        return new Command(List.of(Checkout.file("deploy/dev/install-pgbouncer").toString()));
    }

    /** Why there can be none on this machine. */
    public static Optional<String> obstacle() {
        return installer().run().complaint();
    }

    /** It hands out its server connections in turn, so a client's next transaction gets another one if there is one. */
    public static PgBouncer before(PostgresServer server, String poolMode, int poolSize)
            throws IOException, InterruptedException {
        PgBouncer bouncer = new PgBouncer(server, poolMode, poolSize);
        Instant deadline = Instant.now().plus(START_DEADLINE);
        while (!bouncer.log().contains("process up")) {
            if (!bouncer.process.isAlive() || Instant.now().isAfter(deadline)) {
                throw new IllegalStateException("PgBouncer did not start:\n" + bouncer.log());
            }
            Thread.sleep(20);
        }
        return bouncer;
    }

    /** The database's JDBC URL by way of this pooler. */
    public String url(PostgresDatabase database) {
        return "jdbc:postgresql://%s:%d/%s".formatted(Host.LOOPBACK.address(), port, database.name());
    }

    private String log() throws IOException {
        return Files.readString(folder.path().resolve("log"));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        folder.close();
    }
}
