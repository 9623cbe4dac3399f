package dev.longshore.controller;

import dev.longshore.protocol.PodLayout;
import java.util.List;

/**
 * The init containers that copy a driver out of its image. That image may hold nothing but jars, so the plugin's image
 * first lends it {@code cp}, with the loader and the libraries that it needs. Image volumes would do the same, but
 * they are off by default in Kubernetes 1.34 and need containerd 2.1.
 */
final class DriverCopy {
    /** The container that lends, and the volume that it fills. */
    static final String TOOLS = "driver-tools";

    static final String TOOLS_FOLDER = "/run/longshore/tools";

    private static final String LEND = """
            cd %s
            cp -L /bin/cp cp
            for loader in /lib/ld-linux*.so.* /lib64/ld-linux*.so.*; do [ ! -f "$loader" ] || cp -L "$loader" ld.so; done
            for library in `./ld.so --list ./cp 2>/dev/null | sed -n 's/.*=> \\(\\/[^ ]*\\).*/\\1/p'`; do cp -L "$library" .; done
            """.formatted(TOOLS_FOLDER);

    private DriverCopy() {}

    /** The container that copies the driver of the {@code source} or the {@code target}, and the volume that it fills. */
    static String name(String end) {
        return end + "-driver";
    }

    static boolean isCopier(String container) {
        return container.equals(TOOLS) || container.equals(name("source")) || container.equals(name("target"));
    }

    static List<String> lendTools() {
        return List.of("/bin/sh", "-ec", LEND);
    }

    static List<String> copy(String end, String path) {
        return List.of(
                TOOLS_FOLDER + "/ld.so",
                "--library-path",
                TOOLS_FOLDER,
                TOOLS_FOLDER + "/cp",
                "-RL",
                path,
                PodLayout.driver(end));
    }
}
