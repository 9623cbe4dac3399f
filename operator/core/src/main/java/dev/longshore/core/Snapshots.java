package dev.longshore.core;

import dev.longshore.protocol.Snapshot;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Which lanes hold which snapshot. A snapshot lives while any lane holds it, so it needs no connection of its own. Where
 * the source can share one, all of a job's tables start in the current epoch, and the job can shrink to one permit
 * without losing work.
 */
final class Snapshots {
    /** How a lane gets into an epoch. There is no snapshot where each split is read at its own moment. */
    record Entry(long epoch, Optional<Snapshot> snapshot) {}

    private static final int TOKENS_OFFERED = 4;

    private final Collection<Lane> lanes;
    private final Ids ids;
    private final boolean oneMoment;
    private final boolean shareable;
    private final Predicate<Long> neededByOpenTables;
    private long current;

    Snapshots(
            Collection<Lane> lanes, Ids ids, boolean oneMoment, boolean shareable, Predicate<Long> neededByOpenTables) {
        this.lanes = lanes;
        this.ids = ids;
        this.oneMoment = oneMoment;
        this.shareable = shareable;
        this.neededByOpenTables = neededByOpenTables;
        current = lanes.stream().mapToLong(lane -> lane.heldEpoch).max().orElse(0);
    }

    /** For a table that starts now and can't use {@code staleEpoch} or any before. Empty if this lane must wait. */
    Optional<Entry> start(Lane lane, long staleEpoch) {
        if (!oneMoment) {
            return Optional.of(new Entry(ids.next(), Optional.empty()));
        }
        if (shareable && current > staleEpoch && alive(current)) {
            return enter(lane, current);
        }
        if (pinned(lane)) {
            return Optional.empty();
        }
        current = ids.next();
        return Optional.of(new Entry(current, Optional.of(new Snapshot(current, true, List.of()))));
    }

    /** The epoch of a snapshot that these lanes are to take together. */
    long startTogether(List<Lane> readers) {
        current = ids.next();
        readers.forEach(lane -> lane.keepEpoch = current);
        return current;
    }

    int holders(long epoch) {
        return (int) lanes.stream().filter(lane -> lane.holds(epoch)).count();
    }

    /** Empty if this lane can't get there now. */
    Optional<Entry> enter(Lane lane, long epoch) {
        if (!oneMoment) {
            return Optional.of(new Entry(epoch, Optional.empty()));
        }
        List<String> tokens = lanes.stream()
                .filter(other -> other.holds(epoch) && !other.token.isEmpty())
                .map(other -> other.token)
                .limit(TOKENS_OFFERED)
                .toList();
        return lane.holds(epoch) || (!tokens.isEmpty() && !pinned(lane))
                ? Optional.of(new Entry(epoch, Optional.of(new Snapshot(epoch, false, tokens))))
                : Optional.empty();
    }

    boolean alive(long epoch) {
        return !oneMoment || lanes.stream().anyMatch(lane -> lane.holds(epoch) || lane.entering(epoch));
    }

    /** Whether work would be lost if this lane let go of its snapshot. */
    boolean pinned(Lane lane) {
        return beingJoined(lane) || lastHolder(lane);
    }

    boolean lastHolder(Lane lane) {
        long epoch = lane.keepEpoch;
        return lane.holds(epoch)
                && neededByOpenTables.test(epoch)
                && lanes.stream().noneMatch(other -> other != lane && other.holds(epoch));
    }

    private boolean beingJoined(Lane lane) {
        return lane.holds(lane.keepEpoch) && lanes.stream().anyMatch(other -> other.entering(lane.keepEpoch));
    }

    /** A snapshot holds back the source's vacuum, so a lane keeps one only while some table can use it. */
    void releaseIfUnused(Lane lane, boolean tablesQueued) {
        long epoch = lane.keepEpoch;
        boolean useful =
                neededByOpenTables.test(epoch) || beingJoined(lane) || (shareable && tablesQueued && epoch == current);
        if (!lane.holds(epoch) || !useful) {
            lane.keepEpoch = 0;
        }
    }
}
