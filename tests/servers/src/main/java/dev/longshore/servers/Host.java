package dev.longshore.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Where a server runs. It must share this machine's files.
 *
 * @param address what the server listens on
 * @param launcher the words that go before a command to run it there
 */
public record Host(String address, List<String> launcher) {
    public static final Host LOOPBACK = new Host("127.0.0.1", List.of());

    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));
    private static final String UNPRIVILEGED_USER = "nobody";

    public Host {
        launcher = List.copyOf(launcher);
    }

    /** A port that nothing on this machine listens on. */
    public static int unusedPort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A server's command. Servers refuse to run as root, so root hands them and their folder to another user. */
    Command serverCommand(Path folder, List<String> words) {
        List<String> line = new ArrayList<>(launcher);
        handToServers(folder);
        if (ROOT) {
            line.addAll(List.of("setpriv", "--reuid", UNPRIVILEGED_USER, "--regid", "65534", "--clear-groups"));
        }
        line.addAll(words);
        return new Command(line).in(folder);
    }

    static void handToServers(Path folder) {
        if (ROOT) {
            try {
                Files.setOwner(
                        folder,
                        folder.getFileSystem()
                                .getUserPrincipalLookupService()
                                .lookupPrincipalByName(UNPRIVILEGED_USER));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
