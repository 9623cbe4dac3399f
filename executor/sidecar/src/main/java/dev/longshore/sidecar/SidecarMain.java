package dev.longshore.sidecar;

import dev.longshore.protocol.PodLayout;
import java.io.IOException;
import java.nio.file.Path;

/** The plugin container. It ends, with its connections closed, when the executor disconnects or on SIGTERM. */
public final class SidecarMain {
    private SidecarMain() {}

    public static void main(String[] args) throws InterruptedException {
        Sidecar sidecar = Sidecar.start(new MountedSecrets(Path.of(PodLayout.SECRETS)));
        System.setErr(sidecar.scrubbing(System.err));
        System.setOut(sidecar.scrubbing(System.out));
        Runtime.getRuntime().addShutdownHook(new Thread(sidecar::close, "shutdown"));
        int status = 1;
        try {
            ExecutorSocket.serve(Path.of(PodLayout.SOCKET), sidecar);
            status = 0;
        } catch (IOException | RuntimeException e) {
            System.err.println("The plugin container stopped: " + e + ".");
        }
        // A driver's own threads must not keep the container alive.
        System.exit(status);
    }
}
