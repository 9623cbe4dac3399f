package dev.longshore.core;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What a job could use now: for each table that it would load at once, in its own order, a number of permits. */
record Demand(List<Integer> permitsBySlot) {
    static final Demand NONE = new Demand(List.of());
    static final Demand ONE = new Demand(List.of(1));

    Demand {
        permitsBySlot = List.copyOf(permitsBySlot);
    }

    static Demand capped(IntStream wanted, int maxConnections, int maxConcurrency) {
        List<Integer> slots = new ArrayList<>();
        int left = maxConnections;
        for (var permits = wanted.limit(maxConcurrency).iterator(); permits.hasNext() && left > 0; ) {
            int taken = Math.min(left, permits.nextInt());
            slots.add(taken);
            left -= taken;
        }
        return new Demand(slots);
    }

    int permits() {
        return permitsBySlot.stream().mapToInt(Integer::intValue).sum();
    }

    int slots() {
        return permitsBySlot.size();
    }
}
