package dev.longshore.tests.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** A running {@code kubectl get --watch}. */
public final class Watch implements AutoCloseable {
    private final Process process;
    private final List<String> lines = new CopyOnWriteArrayList<>();

    Watch(List<String> command) {
        this(command, line -> {});
    }

    Watch(List<String> command, Consumer<String> listener) {
        try {
            process = new ProcessBuilder(command).redirectErrorStream(true).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Thread reader =
                new Thread(() -> process.inputReader(UTF_8).lines().forEach(listener.andThen(lines::add)), "watch");
        reader.setDaemon(true);
        reader.start();
    }

    /** What it has printed so far. */
    public List<String> lines() {
        return List.copyOf(lines);
    }

    @Override
    public void close() {
        // The handle, unlike the process, leaves the stream open for the reader to finish.
        process.toHandle().destroy();
    }
}
