package dev.longshore.cli;

import dev.longshore.crds.Grant;
import dev.longshore.crds.LoadJobStatus;
import dev.longshore.crds.Phase;
import dev.longshore.crds.Progress;
import dev.longshore.crds.TableCounts;
import dev.longshore.crds.TableStatus;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** The final status of a job that the command itself has ended, rather than core. */
final class FailedStatus {
    private FailedStatus() {}

    static LoadJobStatus of(String reason, String message) {
        return of(Progress.NONE, TableCounts.NONE, List.of(), reason, message);
    }

    static LoadJobStatus of(LoadJobStatus last, String reason, String message) {
        return of(last.progress(), last.tableCounts(), last.tables(), reason, message);
    }

    private static LoadJobStatus of(
            Progress progress, TableCounts counts, List<TableStatus> tables, String reason, String message) {
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        var failed = new Condition(now, message, null, reason, "True", "Failed");
        return new LoadJobStatus(
                Phase.Failed,
                List.of(failed),
                reason,
                message,
                List.of(),
                progress,
                counts,
                tables,
                Grant.NONE,
                "",
                "",
                0,
                null,
                "",
                now);
    }
}
