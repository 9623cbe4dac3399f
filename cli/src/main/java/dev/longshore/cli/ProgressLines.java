package dev.longshore.cli;

import dev.longshore.core.Words;
import dev.longshore.crds.LoadJobStatus;
import dev.longshore.crds.TableStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Progress for a log: a line when the job has something to say or a table ends, and the totals now and then. */
final class ProgressLines implements ProgressView {
    private static final Duration TOTALS_INTERVAL = Duration.ofSeconds(5);

    private final Console console;
    private final boolean dryRun;
    private final Map<String, String> lastLines = new HashMap<>();
    private String lastMessage = "";
    private long totalsNanos = System.nanoTime();

    ProgressLines(Console console, boolean dryRun) {
        this.console = console;
        this.dryRun = dryRun;
    }

    @Override
    public void show(LoadJobStatus status) {
        if (status.verdict() != null) {
            return; // The result follows, and says it once.
        }
        if (!status.message().isEmpty() && !status.message().equals(lastMessage)) {
            console.note(status.message());
            lastMessage = status.message();
        }
        if (dryRun) {
            return;
        }
        for (TableStatus table : status.tables()) {
            String line = line(table);
            if (!line.isEmpty() && !line.equals(lastLines.put(table.name(), line))) {
                console.note(table.name() + ": " + line);
            }
        }
        if (System.nanoTime() - totalsNanos >= TOTALS_INTERVAL.toNanos()
                && !status.tables().isEmpty()) {
            totalsNanos = System.nanoTime();
            console.note(status.progress().percent() + "%: " + ProgressView.summary(status));
        }
    }

    private static String line(TableStatus table) {
        return switch (table.phase()) {
            case Running ->
                table.message().isEmpty() ? "loading about " + Words.bytes(table.estimatedBytes()) : table.message();
            case Succeeded -> "published";
            case Failed -> "failed";
            case Queued, Planning, Suspended -> "";
        };
    }
}
