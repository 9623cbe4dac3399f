package dev.longshore.core;

import dev.longshore.crds.LoadJobStatus;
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
}
