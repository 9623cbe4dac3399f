package dev.longshore.core;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

final class TestClock implements InstantSource {
    private Instant now = Instant.parse("2027-01-04T12:00:00Z");

    @Override
    public Instant instant() {
        return now;
    }

    void advance(Duration time) {
        now = now.plus(time);
    }
}
