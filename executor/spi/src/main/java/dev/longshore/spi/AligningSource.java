package dev.longshore.spi;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A source whose snapshot can't be joined later, and guards only the tables that were named when it was taken. Several
 * of its sessions in one process may be able to take the same one by starting together.
 */
public interface AligningSource extends Source {
    /**
     * @param readers those that hold the snapshot; never empty
     * @param whyFewer why the others don't, as a clause; empty if all do
     */
    record Alignment(Set<AligningSource> readers, String whyFewer) {
        public Alignment {
            readers = Set.copyOf(readers);
        }
    }

    /** Why no two sessions could ever be aligned, as a clause. */
    Optional<String> obstacleToAligning(boolean mayLock);

    /** Replaces this session's snapshot with a new one, for these tables or for one query. */
    void renewSnapshot(List<String> tables);

    /**
     * Gives as many of the sessions as it can one snapshot of these tables, and leaves the rest with none. Their own
     * threads must not use them meanwhile.
     *
     * @param sessions this one and others of its kind, none in a snapshot
     * @param mayLock whether writers may be blocked for up to a second
     */
    Alignment align(List<AligningSource> sessions, List<SourceTable> tables, boolean mayLock);
}
