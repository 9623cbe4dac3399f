package dev.longshore.servers;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A real file system that is soon full: a tmpfs, which only root may mount. */
public final class SmallDisk implements AutoCloseable {
    private final ScratchFolder folder;

    private SmallDisk(ScratchFolder folder) {
        this.folder = folder;
    }

    /** Why there can be none on this machine. */
    public static Optional<String> obstacle() {
        try {
            mount(1).close();
            return Optional.empty();
        } catch (IllegalStateException | UncheckedIOException e) {
            return Optional.of("a tmpfs can't be mounted: " + e.getMessage());
        }
    }

    public static SmallDisk mount(int mebibytes) {
        ScratchFolder folder = new ScratchFolder("disk");
        try {
            run(
                    "mount",
                    "-t",
                    "tmpfs",
                    "-o",
                    "mode=700,size=" + mebibytes + "m",
                    "tmpfs",
                    folder.path().toString());
        } catch (RuntimeException e) {
            folder.close();
            throw e;
        }
        Host.handToServers(folder.path());
        return new SmallDisk(folder);
    }

    public Path path() {
        return folder.path();
    }

    public void resize(int mebibytes) {
        run("mount", "-o", "remount,size=" + mebibytes + "m", path().toString());
    }

    @Override
    public void close() {
        run("umount", "--lazy", path().toString());
        folder.close();
    }

    private static void run(String... words) {
        new Command(List.of(words)).output();
    }
}
