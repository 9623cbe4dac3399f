package dev.longshore.core;

import java.util.List;

/** What is left of each quota. Everything is taken from all of a job's quotas or from none, so jobs can't deadlock. */
final class PermitLedger {
    static final int FITS = -1;

    private final int[] connections;
    private final int[] slots;

    PermitLedger(List<Capacity> capacities) {
        connections = capacities.stream().mapToInt(Capacity::connections).toArray();
        slots = capacities.stream().mapToInt(Capacity::concurrency).toArray();
    }

    /** The first quota that hasn't room for this, or {@link #FITS}. */
    int lacking(List<Claim> claims, int permits, int tableSlots) {
        for (Claim claim : claims) {
            if ((permits > 0 && connections[claim.quota()] < permits * claim.cost())
                    || (tableSlots > 0 && slots[claim.quota()] < tableSlots)) {
                return claim.quota();
            }
        }
        return FITS;
    }

    /** Also beyond the limit, which a lowered quota may be. */
    void take(List<Claim> claims, int permits, int tableSlots) {
        for (Claim claim : claims) {
            connections[claim.quota()] -= permits * claim.cost();
            slots[claim.quota()] -= tableSlots;
        }
    }

    boolean tryTake(List<Claim> claims, int permits, int tableSlots) {
        boolean fits = lacking(claims, permits, tableSlots) == FITS;
        if (fits) {
            take(claims, permits, tableSlots);
        }
        return fits;
    }
}
