package dev.longshore.sidecar;

import dev.longshore.spi.Meter;
import dev.longshore.spi.Session;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A lane's one connection to one database, opened on first use. {@link #ping} and {@link #abandon} may come from any
 * thread and never block; the rest is for the lane's own.
 */
final class SessionSlot<S extends Session> {
    /** A server frees a slot a moment after close() returns, and would refuse an immediate reconnect at its limit. */
    private static final long REST_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Supplier<S> opener;
    private final Executor background;
    private long restUntilNanos = System.nanoTime();

    // Written under this object's lock.
    private volatile @Nullable S session;
    private volatile @Nullable CompletableFuture<Void> abandoning;
    private CompletableFuture<Void> pinging = CompletableFuture.completedFuture(null);

    SessionSlot(Supplier<S> opener, Executor background) {
        this.opener = opener;
        this.background = background;
    }

    S get(Meter meter) {
        S current = session;
        if (current == null) {
            rest();
            meter.checkLease();
            try {
                current = opener.get();
            } catch (RuntimeException e) {
                restUntilNanos = System.nanoTime() + REST_NANOS;
                throw e;
            }
            synchronized (this) {
                session = current;
            }
        }
        // Nobody could abandon a session that was still connecting.
        meter.checkLease();
        return current;
    }

    Optional<S> ifOpen() {
        return Optional.ofNullable(session);
    }

    boolean broken() {
        S current = session;
        return current != null && (abandoning != null || current.broken());
    }

    synchronized void ping() {
        S current = session;
        if (current != null && abandoning == null && pinging.isDone()) {
            pinging = CompletableFuture.runAsync(current::keepAlive, background);
        }
    }

    synchronized void abandon() {
        S current = session;
        if (current != null && abandoning == null) {
            abandoning = CompletableFuture.runAsync(current::abandon, background);
        }
    }

    void close() {
        S current = session;
        if (current == null) {
            return;
        }
        // Closing first could leave a statement running on the server.
        awaitAbandoning();
        try {
            current.close();
        } finally {
            synchronized (this) {
                session = null;
            }
            // Cancelling a statement may take a connection of its own, which counts as ours until it is over.
            awaitAbandoning();
            abandoning = null;
            restUntilNanos = System.nanoTime() + REST_NANOS;
        }
    }

    private void awaitAbandoning() {
        CompletableFuture<Void> pending = abandoning;
        if (pending != null) {
            pending.exceptionally(ignored -> null).join();
        }
    }

    private void rest() {
        try {
            TimeUnit.NANOSECONDS.sleep(restUntilNanos - System.nanoTime());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
