package dev.longshore.servers;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/** One fault that a {@link FaultProxy} does, once, to the first connection that reaches a step. */
public final class Trap {
    public enum Action {
        /** Closes both sides. The server never sees the statement. */
        CUT,
        /** Holds the statement until {@link #wake()}, and delivers it even if the client has gone by then. */
        STALL,
        /** As {@link #STALL}, but the client finds its connection closed at once. */
        DELIVER_LATE,
        /** Lets the statement run, and closes both sides in place of the reply. */
        DROP_REPLY,
        /** Lets the statement run, and holds its reply until {@link #wake()}. */
        STALL_REPLY
    }

    private final Predicate<SentStatement> step;
    private final Action action;
    private final AtomicBoolean armed = new AtomicBoolean(true);
    private final CompletableFuture<SentStatement> sprung = new CompletableFuture<>();
    private final CompletableFuture<Boolean> goesOn = new CompletableFuture<>();

    Trap(Predicate<SentStatement> step, Action action) {
        this.step = step;
        this.action = action;
    }

    /** Completes with the statement once the fault has struck. */
    public CompletableFuture<SentStatement> sprung() {
        return sprung.copy();
    }

    public SentStatement awaitSprung(Duration deadline) {
        return sprung().orTimeout(deadline.toMillis(), TimeUnit.MILLISECONDS).join();
    }

    /** Lets a stalled connection go on. A trap that hasn't sprung never will. */
    public void wake() {
        armed.set(false);
        goesOn.complete(true);
    }

    /** Closes a stalled connection, and loses what was held. */
    public void cut() {
        armed.set(false);
        goesOn.complete(false);
    }

    Action action() {
        return action;
    }

    boolean claims(SentStatement sent) {
        return armed.get() && step.test(sent) && armed.getAndSet(false);
    }

    /** Blocks while the connection is stalled, and says whether it goes on. */
    boolean spring(SentStatement sent) {
        sprung.complete(sent);
        return action != Action.CUT && action != Action.DROP_REPLY && goesOn.join();
    }
}
