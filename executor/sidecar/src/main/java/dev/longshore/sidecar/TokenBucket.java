package dev.longshore.sidecar;

import java.util.OptionalLong;
import java.util.function.LongSupplier;

/** One rate limit for all lanes. Bytes are taken first and waited for afterwards, in the order of taking. */
final class TokenBucket {
    private static final double BURST_SECONDS = 0.1;

    private final LongSupplier nanoClock;
    private long bytesPerSecond;
    private int lanes = 1;
    private long refilledNanos;
    // Running totals, so that a waiting lane keeps its place when the rate changes.
    private double earnedBytes;
    private long takenBytes;

    TokenBucket(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        this.refilledNanos = nanoClock.getAsLong();
    }

    /** @param limit 0 for none */
    synchronized void setBytesPerSecond(long limit) {
        refill();
        bytesPerSecond = limit;
    }

    synchronized void setLanes(int count) {
        lanes = Math.max(1, count);
    }

    /** What each lane gets while all of them read. */
    synchronized OptionalLong share() {
        return bytesPerSecond <= 0 ? OptionalLong.empty() : OptionalLong.of(bytesPerSecond / lanes);
    }

    /** Returns the ticket to wait for. */
    synchronized long take(long bytes) {
        refill();
        takenBytes += bytes;
        return takenBytes;
    }

    synchronized long nanosUntil(long ticket) {
        refill();
        return earnedBytes >= ticket ? 0 : (long) Math.ceil((ticket - earnedBytes) * 1e9 / bytesPerSecond);
    }

    private void refill() {
        long now = nanoClock.getAsLong();
        earnedBytes = bytesPerSecond <= 0
                ? takenBytes
                : Math.min(
                        earnedBytes + (now - refilledNanos) / 1e9 * bytesPerSecond,
                        takenBytes + bytesPerSecond * BURST_SECONDS);
        refilledNanos = now;
    }
}
