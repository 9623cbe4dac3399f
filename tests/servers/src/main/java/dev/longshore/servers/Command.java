package dev.longshore.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A program that is run to its end. */
public final class Command {
    private static final Duration DEADLINE = Duration.ofMinutes(10);

    private final ProcessBuilder builder;
    private String input = "";

    public record Result(int exitCode, String output, String errors) {
        /** What it said, if it failed. */
        public Optional<String> complaint() {
            return exitCode == 0 ? Optional.empty() : Optional.of(errors.strip());
        }
    }

    public Command(List<String> words) {
        builder = new ProcessBuilder(List.copyOf(words));
    }

    public Command in(Path folder) {
        builder.directory(folder.toFile());
        return this;
    }

    public Command environment(String name, String value) {
        builder.environment().put(name, value);
        return this;
    }

    public Command input(String text) {
        input = text;
        return this;
    }

    /** Its standard output, stripped. Throws if it fails. */
    public String output() {
        Result result = run();
        if (result.exitCode() != 0) {
            throw new IllegalStateException("%s exited with %d:%n%s%s"
                    .formatted(builder.command(), result.exitCode(), result.output(), result.errors()));
        }
        return result.output().strip();
    }

    /** Leaves it running, for the caller to end. */
    Process start(Path log) throws IOException {
        return builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    }

    public Result run() {
        // Files, not pipes: a daemon that inherits a pipe would keep it open.
        try (ScratchFolder scratch = new ScratchFolder("command")) {
            Path output = scratch.path().resolve("output");
            Path errors = scratch.path().resolve("errors");
            Process process = builder.redirectInput(
                            Files.writeString(scratch.path().resolve("input"), input)
                                    .toFile())
                    .redirectOutput(output.toFile())
                    .redirectError(errors.toFile())
                    .start();
            try {
                if (!process.waitFor(DEADLINE.toSeconds(), TimeUnit.SECONDS)) {
                    throw new IllegalStateException(builder.command() + " did not end in " + DEADLINE);
                }
            } finally {
                process.destroyForcibly();
            }
            return new Result(process.exitValue(), Files.readString(output), Files.readString(errors));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while running " + builder.command(), e);
        }
    }
}
