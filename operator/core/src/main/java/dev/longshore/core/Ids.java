package dev.longshore.core;

import java.time.InstantSource;

/** Numbers for lanes, tasks and epochs. They follow the clock, so that a later leader or run repeats none. */
final class Ids {
    private final InstantSource clock;
    private long last;

    Ids(InstantSource clock) {
        this.clock = clock;
    }

    long next() {
        last = Math.max(last + 1, clock.millis() * 1000);
        return last;
    }
}
