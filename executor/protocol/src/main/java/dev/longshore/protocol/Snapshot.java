package dev.longshore.protocol;

import java.util.List;

/**
 * The moment that a task reads the source at. A lane that holds this epoch goes on in it. Any other lane takes a new
 * snapshot if {@code first}, and otherwise joins through one of the tokens or fails with {@link Reason#SNAPSHOT_LOST}.
 */
public record Snapshot(long epoch, boolean first, List<String> tokens) {
    public Snapshot {
        tokens = List.copyOf(tokens);
    }
}
