package dev.longshore.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A real Firebird 3 server, which stands for the databases whose driver isn't bundled. It ends with the JVM at the latest. */
public final class FirebirdServer implements AutoCloseable {
    static final String SUPERUSER = "SYSDBA";
    private static final Duration DEADLINE = Duration.ofMinutes(1);
    private static final Map<Host, FirebirdServer> SHARED = new ConcurrentHashMap<>();

    private final Host host;
    private final int port = Host.unusedPort();
    private final String password = UUID.randomUUID().toString();
    private final ScratchFolder folder = new ScratchFolder("firebird");
    private final AtomicInteger databases = new AtomicInteger();
    private final Path jar;
    private final ClassLoader loader;
    private final Process process;

    private FirebirdServer(Host host) throws IOException {
        this.host = host;
        List<String> installed = installer().output().lines().toList();
        jar = Path.of(installed.get(3));
        loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, ClassLoader.getPlatformClassLoader());
        for (String part : List.of("firebird.msg", "plugins", "plugins.conf")) {
            Files.createSymbolicLink(folder.path().resolve(part), Path.of(installed.get(1), part));
        }
        // The server follows no link to its list of character sets.
        Path intl = Files.createDirectory(folder.path().resolve("intl"));
        for (String part : List.of("fbintl.conf", "libfbintl.so")) {
            Files.copy(Path.of(installed.get(1), "intl", part), intl.resolve(part));
        }
        Files.writeString(folder.path().resolve("firebird.conf"), """
                RemoteBindAddress = %s
                RemoteServicePort = %d
                SecurityDatabase = %s/security.fdb
                DatabaseAccess = Restrict %3$s
                WireCrypt = Disabled
                DefaultDbCachePages = 512
                """.formatted(host.address(), port, folder.path()));
        command("isql-fb", "-quiet", "-bail", "-user", SUPERUSER)
                .input("""
                CREATE DATABASE '%s/security.fdb'; INPUT '%s'; COMMIT;
                CREATE USER %s PASSWORD '%s'; ALTER DATABASE SET LINGER TO 600; COMMIT;
                CREATE DATABASE '%1$s/empty.fdb' PAGE_SIZE 16384 DEFAULT CHARACTER SET UTF8;
                        ALTER DATABASE SET LINGER TO 3; COMMIT;
                """.formatted(folder.path(), installed.get(2), SUPERUSER, password))
                .output();
        command("gfix", "-user", SUPERUSER, "-write", "async", folder.path() + "/empty.fdb")
                .output();
        process = command(installed.get(0)).start(folder.path().resolve("log"));
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        awaitListening();
    }

    private static Command installer() {
        return new Command(List.of(Checkout.file("deploy/dev/install-firebird").toString()));
    }

    /** Why it can't be had on this machine, if it can't. */
    public static Optional<String> obstacle() {
        return SHARED.isEmpty() ? installer().run().complaint() : Optional.empty();
    }

    /** This JVM's server on that host. Take a fresh database, and don't close it. */
    public static FirebirdServer shared(Host host) {
        return SHARED.computeIfAbsent(host, unused -> {
            try {
                return new FirebirdServer(host);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private void awaitListening() throws IOException {
        Instant deadline = Instant.now().plus(DEADLINE);
        while (true) {
            try {
                new Socket(InetAddress.getByName(host.address()), port).close();
                return;
            } catch (IOException e) {
                if (!process.isAlive() || Instant.now().isAfter(deadline)) {
                    throw new IOException(
                            "Firebird did not start:\n"
                                    + Files.readString(folder.path().resolve("log")),
                            e);
                }
                LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            }
        }
    }

    /** A new, empty database whose text is in UTF-8. */
    public FirebirdDatabase createDatabase() {
        Path file = folder.path().resolve("db" + databases.incrementAndGet() + ".fdb");
        try {
            Host.handToServers(Files.copy(folder.path().resolve("empty.fdb"), file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new FirebirdDatabase(this, file.toString());
    }

    /** Jaybird, which is on no class path. */
    public Path driverJar() {
        return jar;
    }

    public ClassLoader driverLoader() {
        return loader;
    }

    Driver driver() {
        return ServiceLoader.load(Driver.class, loader).findFirst().orElseThrow();
    }

    String address() {
        return host.address() + ":" + port;
    }

    String password() {
        return password;
    }

    @Override
    public void close() {
        // A host's launcher may stay as the server's parent.
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
        folder.close();
    }

    private Command command(String... words) {
        String home = folder.path().toString();
        return host.serverCommand(folder.path(), List.of(words))
                .environment("FIREBIRD", home)
                .environment("FIREBIRD_LOCK", home + "/locks")
                .environment("FIREBIRD_TMP", home);
    }
}
