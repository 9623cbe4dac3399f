package dev.longshore.core;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.crds.QuotaLimits;
import io.fabric8.kubernetes.api.model.Quantity;

/** A quota's limits at one moment. What isn't limited is {@link #UNLIMITED}'s. */
record Capacity(int connections, int concurrency, long bytesPerSecond) {
    static final Capacity UNLIMITED = new Capacity(Integer.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE);
    static final Capacity NONE = new Capacity(0, 0, Long.MAX_VALUE);

    Capacity with(String field, QuotaLimits limits) {
        Quantity rate = limits.maxBytesPerSecond();
        return new Capacity(
                requireNonNullElse(limits.maxConnections(), connections),
                requireNonNullElse(limits.maxConcurrency(), concurrency),
                rate == null ? bytesPerSecond : Fields.bytes(field + ".maxBytesPerSecond", rate));
    }

    Capacity lower(Capacity other) {
        return new Capacity(
                Math.min(connections, other.connections),
                Math.min(concurrency, other.concurrency),
                Math.min(bytesPerSecond, other.bytesPerSecond));
    }

    boolean fits(int cost) {
        return connections >= cost && concurrency >= 1;
    }
}
