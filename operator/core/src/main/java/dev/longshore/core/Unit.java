package dev.longshore.core;

import dev.longshore.crds.Phase;
import dev.longshore.protocol.Failure;
import dev.longshore.protocol.TableRef;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Tables that share a snapshot and are published together. Most units have one table. */
final class Unit {
    final List<TableRun> tables;
    final long estimatedBytes;

    /** The least of its tables'. */
    final long minSize;

    /** Small enough, or unsplittable, to be loaded and published by one task. */
    final boolean whole;

    /** Its readers start together, and can only become fewer. */
    final boolean aligned;

    /** Since when it has waited for more lanes to start with. */
    Optional<Instant> gatheringSince = Optional.empty();

    /** Its lanes are taking their snapshot. */
    boolean aligning;

    Phase phase = Phase.Queued;

    /** Of its staging, while it is running. */
    long epoch;

    /** It must start again in an epoch later than this. */
    long staleEpoch;

    boolean opened;

    /** It takes no more tasks, and starts again once those in flight have ended. */
    boolean restarting;

    int tasksInFlight;
    int retries;
    Instant notBefore = Instant.MIN;

    /** Why it failed, or what it last retried. */
    Optional<Failure> failure = Optional.empty();

    Unit(List<TableRun> tables, Plan plan, JobSettings settings) {
        this.tables = List.copyOf(tables);
        estimatedBytes = tables.stream()
                .mapToLong(table -> table.planned.estimatedBytes())
                .sum();
        minSize = tables.stream()
                .mapToLong(table -> settings.sizing(table.planned.table()).minSize())
                .min()
                .orElseThrow();
        boolean unshared = settings.oneMoment() && !plan.sharesSnapshots();
        boolean uncut = tables.stream().allMatch(table -> table.planned.splits() == 1);
        // Tables that can't be cut may have no snapshot to align, as with MyISAM.
        whole = (unshared && (uncut || !plan.alignsReaders()))
                || (uncut && (tables.size() == 1 || estimatedBytes < 2 * minSize));
        aligned = unshared && !whole;
    }

    List<TableRef> refs() {
        return tables.stream().map(table -> table.planned.table()).toList();
    }

    /** Whether every split is staged. */
    boolean read() {
        return opened && tables.stream().allMatch(table -> table.splits != null && table.splits.complete());
    }

    boolean hasWaitingSplits() {
        return tables.stream().anyMatch(table -> table.splits != null && table.splits.hasWaiting());
    }

    boolean ready(Instant now) {
        return !restarting && !phase.ended() && !now.isBefore(notBefore);
    }

    /** Forgets the epoch's work. */
    void close() {
        aligning = false;
        opened = false;
        restarting = false;
        tables.forEach(table -> table.splits = null);
    }
}
