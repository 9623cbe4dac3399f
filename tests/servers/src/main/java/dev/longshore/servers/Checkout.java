package dev.longshore.servers;

import java.nio.file.Files;
import java.nio.file.Path;

/** The source tree that the tests run in. */
public final class Checkout {
    private Checkout() {}

    /** A file given relative to the top of the tree, such as {@code deploy/dev/cluster}. */
    public static Path file(String relative) {
        Path start = Path.of("").toAbsolutePath();
        for (Path folder = start; folder != null; folder = folder.getParent()) {
            if (Files.isDirectory(folder.resolve("deploy/dev"))) {
                return folder.resolve(relative);
            }
        }
        throw new IllegalStateException(start + " is not inside a checkout of Longshore");
    }
}
