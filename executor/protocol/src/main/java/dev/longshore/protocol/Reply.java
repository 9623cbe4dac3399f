package dev.longshore.protocol;

import java.util.List;
import java.util.Optional;

/**
 * The operator's half of a heartbeat: all that the sidecar should be doing. A lane is one permit at work: a thread with
 * one source and one target connection. A lane that isn't listed abandons its task and closes its connections.
 *
 * @param term grows with each leader; a sidecar ignores a reply from an earlier one
 * @param leaseMillis counted from when the report was made; after it the sidecar commits nothing and closes every lane
 * @param nextReportMillis the longest to wait before reporting again; any change in a lane is reported at once
 * @param bytesPerSecond for all of this sidecar's lanes together, or 0 for no limit
 */
public record Reply(
        long term,
        Optional<JobDefinition> job,
        List<Order> lanes,
        long leaseMillis,
        long nextReportMillis,
        long bytesPerSecond) {
    public Reply {
        lanes = List.copyOf(lanes);
    }

    /**
     * @param keepEpoch the snapshot to keep; a lane lets go of any other once idle, and before it starts a task
     * @param taskId the task to be running, or 0
     * @param task its body, until a report names it
     */
    public record Order(long lane, long keepEpoch, long taskId, Optional<Task> task) {}
}
