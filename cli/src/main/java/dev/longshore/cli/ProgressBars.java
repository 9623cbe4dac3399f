package dev.longshore.cli;

import dev.longshore.crds.LoadJobStatus;
import dev.longshore.crds.Phase;
import dev.longshore.crds.TableStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;

/** Progress for a terminal: a bar for the job, and below it one for each table that is loading. */
final class ProgressBars implements ProgressView {
    private static final int MOST_TABLE_BARS = 8;

    private final int maxConcurrency;
    /** The job's comes first. */
    private final List<ProgressBar> bars = new ArrayList<>();

    /** Opening the terminal resets the process's signal handlers, so it happens here, and they are set afterwards. */
    ProgressBars(int maxConcurrency) {
        this.maxConcurrency = maxConcurrency;
        bars.add(newBar());
    }

    @Override
    public void show(LoadJobStatus status) {
        int tables = status.tableCounts().total();
        int tableBars = tables == 1 ? 0 : Math.min(tables, Math.min(maxConcurrency, MOST_TABLE_BARS));
        while (bars.size() <= tableBars) {
            bars.add(newBar());
        }
        set(bars.get(0), status.progress().percent(), label(status));
        Iterator<TableStatus> running = status.tables().stream()
                .filter(table -> table.phase() == Phase.Running)
                .sorted(Comparator.comparing(TableStatus::name))
                .iterator();
        for (ProgressBar bar : bars.subList(1, bars.size())) {
            if (running.hasNext()) {
                TableStatus table = running.next();
                String detail = table.message().isEmpty()
                        ? "%s rows, %d of %d splits"
                                .formatted(ProgressView.rows(table.rows()), table.splitsDone(), table.splits())
                        : table.message();
                set(bar, table.percent(), "  " + table.name() + ": " + detail);
            } else {
                set(bar, 0, "");
            }
        }
    }

    private static String label(LoadJobStatus status) {
        if (!status.message().isEmpty()) {
            return status.message();
        }
        return status.tables().isEmpty() ? "Planning" : ProgressView.summary(status);
    }

    private static void set(ProgressBar bar, int percent, String label) {
        bar.stepTo(percent).setExtraMessage(Console.printable(label));
    }

    private static ProgressBar newBar() {
        return new ProgressBarBuilder()
                .setInitialMax(100)
                .setUpdateIntervalMillis(200)
                .continuousUpdate()
                .clearDisplayOnFinish()
                .setRenderer((state, width) -> render(state.getExtraMessage(), (int) state.getCurrent(), width))
                .build();
    }

    /** The library's own layout shows a count and a time of its own making, where the status has better ones. */
    private static String render(String label, int percent, int width) {
        int filled = Math.min(100, percent) / 5;
        String line = label.isEmpty()
                ? ""
                : "[%s%s] %3d%%  %s".formatted("=".repeat(filled), " ".repeat(20 - filled), percent, label);
        return line + " ".repeat(Math.max(0, width - line.length()));
    }

    @Override
    public void close() {
        for (int i = bars.size() - 1; i >= 0; i--) {
            bars.get(i).close();
        }
    }
}
