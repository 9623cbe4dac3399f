package dev.longshore.core;

import dev.longshore.crds.Grant;
import dev.longshore.crds.LoadJobStatus;
import dev.longshore.crds.Phase;
import dev.longshore.crds.Progress;
import dev.longshore.crds.TableCounts;
import dev.longshore.protocol.Reason;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What the cluster should show for a job. Store the plan, then the status, and only then create pods.
 *
 * @param urgent whether it differs from the stored status in more than progress
 * @param podsToCreate those that have not reported yet
 * @param podsToKeep all others of the job's are deleted
 */
public record JobUpdate(
        LoadJobStatus status,
        boolean urgent,
        Optional<StoredPlan> planToStore,
        Set<String> podsToCreate,
        Set<String> podsToKeep) {
    /** Whether it has ended and holds nothing. */
    public static boolean over(LoadJobStatus status) {
        return status.phase().ended() && status.grant().pods().isEmpty();
    }

    /** For a job that never starts. */
    public static LoadJobStatus refusal(InvalidJobException why, InstantSource clock) {
        String reason = Words.reason(Reason.INVALID_SPEC);
        String message = Tally.bounded(String.valueOf(why.getMessage()));
        var conditions = new Conditions(clock);
        conditions.set(Conditions.FAILED, true, reason, message);
        return new LoadJobStatus(
                Phase.Failed,
                conditions.list(),
                reason,
                message,
                List.of(),
                Progress.NONE,
                TableCounts.NONE,
                List.of(),
                Grant.NONE,
                "",
                "",
                0,
                null,
                "",
                Conditions.timestamp(clock));
    }
}
