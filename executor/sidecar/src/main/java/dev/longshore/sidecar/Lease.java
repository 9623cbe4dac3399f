package dev.longshore.sidecar;

/** The time in which lanes may work, on the monotonic clock. */
record Lease(long startNanos, long lengthNanos) {
    static final Lease NONE = new Lease(System.nanoTime(), 0);

    long nanosLeft() {
        return lengthNanos - (System.nanoTime() - startNanos);
    }

    boolean ended() {
        return nanosLeft() <= 0;
    }
}
