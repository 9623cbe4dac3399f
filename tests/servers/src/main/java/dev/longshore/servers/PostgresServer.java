package dev.longshore.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A real PostgreSQL server with SCRAM passwords and no syncing to disk. It ends with the JVM at the latest. */
public final class PostgresServer implements DatabaseServer {
    private static final String SUPERUSER = "longshore";
    private static final Map<Integer, PostgresServer> SHARED = new ConcurrentHashMap<>();

    private final int version;
    private final Host host;
    private final Path programs;
    private final int port = Host.unusedPort();
    private final String password;
    private final ScratchFolder folder = new ScratchFolder("postgresql");
    private final AtomicInteger databases = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();

    private PostgresServer(int version, Host host, String password) {
        this.password = password;
        this.version = version;
        this.host = host;
        String installer = Checkout.file("deploy/dev/install-postgresql").toString();
        programs = Path.of(new Command(List.of(installer, String.valueOf(version))).output());
    }

    /** This JVM's server of that version, on loopback. Take a fresh database; don't close, stop or restart it. */
    public static PostgresServer shared(int version) {
        return SHARED.computeIfAbsent(version, v -> start(v, Map.of()));
    }

    /** A server of the caller's own, on loopback, with these lines added to postgresql.conf. */
    public static PostgresServer start(int version, Map<String, String> settings) {
        return start(version, settings, Host.LOOPBACK);
    }

    public static PostgresServer start(int version, Map<String, String> settings, Host host) {
        PostgresServer server =
                new PostgresServer(version, host, UUID.randomUUID().toString());
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        try {
            server.initialize(settings);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.startAgain();
        return server;
    }

    private void initialize(Map<String, String> extraSettings) throws IOException {
        Files.writeString(folder.path().resolve("password"), password);
        serverCommand(
                        "initdb",
                        "--pgdata=data",
                        "--username=" + SUPERUSER,
                        "--pwfile=password",
                        "--auth=scram-sha-256",
                        "--encoding=UTF8",
                        "--locale=C",
                        "--no-sync")
                .output();
        configure(extraSettings);
    }

    /** A hot standby that streams from this server, with these lines added to postgresql.conf. */
    public PostgresServer startStandby(Map<String, String> settings) {
        PostgresServer standby = new PostgresServer(version, host, password);
        Runtime.getRuntime().addShutdownHook(new Thread(standby::close));
        standby.serverCommand(
                        "pg_basebackup",
                        "--pgdata=data",
                        "--host=" + host(),
                        "--port=" + port,
                        "--username=" + SUPERUSER,
                        "--checkpoint=fast",
                        "--write-recovery-conf",
                        "--no-sync")
                .environment("PGPASSWORD", password)
                .output();
        try {
            standby.configure(settings);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        standby.startAgain();
        return standby;
    }

    /** Restarts the server with a certificate of its own making, so that clients prefer TLS. */
    public void offerTls() {
        host.serverCommand(
                        folder.path(),
                        List.of(
                                "openssl",
                                "req",
                                "-x509",
                                "-nodes",
                                "-newkey",
                                "rsa:2048",
                                "-subj",
                                "/CN=test",
                                "-keyout",
                                "data/server.key",
                                "-out",
                                "data/server.crt"))
                .output();
        database("postgres").execute("ALTER SYSTEM SET ssl = on");
        restart();
    }

    /** Restarts the server with its write-ahead log on that disk. */
    public void moveWalTo(SmallDisk disk) {
        stop();
        String moved = disk.path().resolve("pg_wal").toString();
        host.serverCommand(folder.path(), List.of("mv", "data/pg_wal", moved)).output();
        host.serverCommand(folder.path(), List.of("ln", "-s", moved, "data/pg_wal"))
                .output();
        startAgain();
    }

    private void configure(Map<String, String> extraSettings) throws IOException {
        Map<String, String> settings = new TreeMap<>(Map.of(
                "listen_addresses", host.address(),
                "port", String.valueOf(port),
                "unix_socket_directories", "",
                "fsync", "off",
                "full_page_writes", "off",
                "max_wal_size", "4GB",
                "timezone", "UTC",
                "log_line_prefix", "%m [%p] %d %a "));
        settings.putAll(extraSettings);
        Files.write(
                folder.path().resolve("data/postgresql.conf"),
                settings.entrySet().stream()
                        .map(s -> "%s = '%s'".formatted(s.getKey(), s.getValue().replace("'", "''")))
                        .toList(),
                StandardOpenOption.APPEND);
        Files.writeString(folder.path().resolve("data/pg_hba.conf"), "host all,replication all all scram-sha-256\n");
    }

    public int version() {
        return version;
    }

    @Override
    public String host() {
        return host.address();
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public String username() {
        return SUPERUSER;
    }

    @Override
    public String password() {
        return password;
    }

    @Override
    public PostgresDatabase createDatabase() {
        return createDatabase("");
    }

    /** A new database with options of CREATE DATABASE, such as {@code TEMPLATE template0 ENCODING 'LATIN1'}. */
    public PostgresDatabase createDatabase(String options) {
        String name = "db" + databases.incrementAndGet();
        database("postgres").execute("CREATE DATABASE " + name + " " + options);
        return database(name);
    }

    /** The database of that name, which need not exist. */
    public PostgresDatabase database(String name) {
        return new PostgresDatabase(this, name);
    }

    /** All that the server has logged. */
    public String log() {
        try {
            return new String(Files.readAllBytes(folder.path().resolve("log")), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Ends every session and stops listening. The data stays. */
    public void stop() {
        serverCommand("pg_ctl", "stop", "--pgdata=data", "--mode=fast").output();
    }

    /** Undoes {@link #stop()}, on the same port. */
    public void startAgain() {
        if (serverCommand("pg_ctl", "start", "--pgdata=data", "--log=log").run().exitCode() != 0) {
            throw new IllegalStateException("PostgreSQL " + version + " did not start:\n" + log());
        }
    }

    public boolean running() {
        return serverCommand("pg_ctl", "status", "--pgdata=data").run().exitCode() == 0;
    }

    @Override
    public void restart() {
        stop();
        startAgain();
    }

    @Override
    public RequestReader newRequestReader() {
        return new PostgresRequests();
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            // This fails harmlessly on a server that is already stopped.
            serverCommand("pg_ctl", "stop", "--pgdata=data", "--mode=immediate").run();
            folder.close();
        }
    }

    List<String> commandLine(String program, String... arguments) {
        return Stream.concat(Stream.of(programs.resolve(program).toString()), Stream.of(arguments))
                .toList();
    }

    private Command serverCommand(String program, String... arguments) {
        return host.serverCommand(folder.path(), commandLine(program, arguments));
    }
}
