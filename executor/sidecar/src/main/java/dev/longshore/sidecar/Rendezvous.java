package dev.longshore.sidecar;

import dev.longshore.protocol.Outcome;
import dev.longshore.protocol.Task;
import dev.longshore.spi.AligningSource;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Meter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Where the lanes that got one {@link Task.Align} wait for each other. The last to come, or the first to tire of waiting,
 * aligns the sources of all who are there, while their threads wait. This object's lock guards its fields.
 */
final class Rendezvous {
    /** Longer than connecting may take. */
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private static final long NAP_MILLIS = 100;

    /** One sidecar's. */
    static final class Places {
        private static final int MOST_KEPT = 256;

        private final Map<Long, Rendezvous> byEpoch = new LinkedHashMap<>();

        synchronized Rendezvous of(Task.Align task) {
            if (byEpoch.size() > MOST_KEPT) {
                byEpoch.remove(byEpoch.keySet().iterator().next());
            }
            return byEpoch.computeIfAbsent(task.epoch(), epoch -> new Rendezvous(task.lanes()));
        }
    }

    private final long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
    private final List<AligningSource> present = new ArrayList<>();
    private final CompletableFuture<AligningSource.Alignment> result = new CompletableFuture<>();
    private int awaited;
    private boolean begun;

    private Rendezvous(int lanes) {
        awaited = lanes;
    }

    /**
     * A failure is thrown to one lane only, and only if it leaves the table with no reader.
     *
     * @param source opens the lane's
     */
    Outcome.Aligned attend(
            Supplier<AligningSource> source,
            Function<List<AligningSource>, AligningSource.Alignment> aligning,
            Meter meter) {
        AligningSource own;
        try {
            own = source.get();
        } catch (LoadException e) {
            if (excuse()) {
                return new Outcome.Aligned(
                        false,
                        "another could not connect: " + e.failure().message().replaceFirst("\\.$", ""));
            }
            throw e;
        }
        List<AligningSource> toAlign = waitForOthers(own, meter);
        if (!toAlign.isEmpty()) {
            try {
                result.complete(aligning.apply(toAlign));
            } finally {
                result.complete(new AligningSource.Alignment(Set.of(), ""));
            }
        }
        AligningSource.Alignment alignment = result.join();
        return new Outcome.Aligned(alignment.readers().contains(own), alignment.whyFewer());
    }

    /** Whether the table may get a reader without this lane. */
    private synchronized boolean excuse() {
        awaited--;
        notifyAll();
        return awaited > 0 || !present.isEmpty();
    }

    /** The sources to align, if that falls to this lane. */
    private synchronized List<AligningSource> waitForOthers(AligningSource own, Meter meter) {
        awaited--;
        present.add(own);
        try {
            while (!begun && awaited > 0 && System.nanoTime() - deadlineNanos < 0) {
                meter.checkLease();
                wait(NAP_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (LoadException withdrawn) {
            present.remove(own);
            throw withdrawn;
        }
        if (begun) {
            return List.of();
        }
        begun = true;
        notifyAll();
        return List.copyOf(present);
    }
}
