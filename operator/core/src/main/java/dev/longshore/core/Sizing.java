package dev.longshore.core;

import dev.longshore.crds.SplitSpec;

/** How many connections and splits a table of some size asks for. Admission may grant fewer connections. */
public record Sizing(long bytesPerConnection, double waves, long minSize, long maxSize) {
    /** Bounds a table's receipts and its stored cut. Beyond it, splits outgrow {@code maxSize}. */
    static final int MAX_SPLITS = 50_000;

    static Sizing of(String field, SplitSpec spec) {
        long minSize = Fields.bytes(field + ".minSize", spec.minSize());
        long maxSize = Fields.bytes(field + ".maxSize", spec.maxSize());
        Fields.check(
                minSize <= maxSize,
                field + ".minSize",
                "(" + Words.bytes(minSize) + ") must not be above maxSize (" + Words.bytes(maxSize) + ")");
        Fields.check(spec.waves() >= 1 && spec.waves() <= 100, field + ".waves", "must be from 1 to 100");
        return new Sizing(
                Fields.bytes(field + ".bytesPerConnection", spec.bytesPerConnection()), spec.waves(), minSize, maxSize);
    }

    /** Before the job's own cap. A table reported as empty may hold rows, so it still gets one. */
    long shares(long estimatedBytes) {
        return dividedUp(estimatedBytes, bytesPerConnection);
    }

    int connectionsFor(long estimatedBytes, int maxConnections) {
        return (int) Math.min(shares(estimatedBytes), maxConnections);
    }

    int splitsFor(long estimatedBytes, int connections) {
        // 10 × 1.1 is a little above 11 as a double.
        long wanted = (long) Math.ceil(connections * waves - 1e-9);
        long fewest = dividedUp(estimatedBytes, maxSize);
        return (int) Math.min(MAX_SPLITS, Math.max(fewest, Math.min(wanted, estimatedBytes / minSize)));
    }

    private static long dividedUp(long bytes, long share) {
        return bytes <= 0 ? 1 : (bytes - 1) / share + 1;
    }
}
