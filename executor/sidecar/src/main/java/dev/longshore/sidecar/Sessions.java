package dev.longshore.sidecar;

import dev.longshore.protocol.JobDefinition;
import dev.longshore.protocol.Outcome;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Snapshot;
import dev.longshore.protocol.TableRef;
import dev.longshore.protocol.Task;
import dev.longshore.spi.AligningSource;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Meter;
import dev.longshore.spi.Source;
import dev.longshore.spi.SourceTable;
import dev.longshore.spi.Target;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** What a lane keeps between tasks: its two connections, the source's snapshot, and the tables described under it. */
final class Sessions {
    /** @param epoch 0 if no snapshot is held */
    record Held(long epoch, String token) {
        static final Held NOTHING = new Held(0, "");
    }

    private record Described(long epoch, SourceTable table) {}

    final SessionSlot<Source> source;
    final SessionSlot<Target> target;
    private final Rendezvous.Places places;
    private final Runnable onSnapshotChange;
    private final Map<TableRef, Described> described = new HashMap<>();
    private volatile Held held = Held.NOTHING;

    Sessions(
            JobDefinition job,
            Connector connector,
            Rendezvous.Places places,
            Executor background,
            Runnable onSnapshotChange) {
        this.places = places;
        this.source = new SessionSlot<>(() -> connector.openSource(job), background);
        this.target = new SessionSlot<>(() -> connector.openTarget(job), background);
        this.onSnapshotChange = onSnapshotChange;
    }

    /** For any thread. */
    Held held() {
        return held;
    }

    /** The source, reading as of this snapshot, or at its own moment if there is none. */
    Source sourceAt(Optional<Snapshot> wanted, Meter meter) {
        keepOnly(wanted.map(Snapshot::epoch).orElse(0L));
        if (wanted.isEmpty() || held.epoch() != 0) {
            return source.get(meter);
        }
        Snapshot snapshot = wanted.get();
        if (!snapshot.first() && snapshot.tokens().isEmpty()) {
            throw new LoadException(
                    Reason.SNAPSHOT_LOST, "The source's snapshot was lost with the connection that held it.");
        }
        Source session = source.get(meter);
        hold(new Held(
                snapshot.epoch(),
                snapshot.first() ? session.beginSnapshot() : session.joinSnapshot(snapshot.tokens())));
        return session;
    }

    /** Takes the task's snapshot together with the other lanes that got it. */
    Outcome.Aligned align(
            Task.Align task, Function<List<AligningSource>, AligningSource.Alignment> aligning, Meter meter) {
        keepOnly(0);
        Outcome.Aligned aligned = places.of(task).attend(() -> (AligningSource) source.get(meter), aligning, meter);
        if (aligned.joined()) {
            hold(new Held(task.epoch(), ""));
        }
        return aligned;
    }

    SourceTable describe(TableRef table, long epoch, JobTables tables) {
        Described known = described.get(table);
        if (known == null || known.epoch() != epoch) {
            known = new Described(epoch, tables.describe(table));
            described.put(table, known);
        }
        return known.table();
    }

    /** Lets go of the snapshot unless it is this epoch's. */
    void keepOnly(long epoch) {
        if (held.epoch() == 0 || held.epoch() == epoch) {
            return;
        }
        try {
            source.ifOpen().ifPresent(Source::endSnapshot);
        } catch (RuntimeException e) {
            // Closing ends it as surely, and the next task learns whether the server is still there.
            source.close();
        }
        hold(Held.NOTHING);
    }

    boolean anyBroken() {
        return source.broken() || target.broken();
    }

    void closeBroken() {
        if (source.broken()) {
            source.close();
            hold(Held.NOTHING);
        }
        if (target.broken()) {
            target.close();
        }
    }

    void close() {
        held = Held.NOTHING;
        try {
            source.close();
        } finally {
            target.close();
        }
    }

    private void hold(Held now) {
        described.clear();
        if (!now.equals(held)) {
            held = now;
            onSnapshotChange.run();
        }
    }
}
