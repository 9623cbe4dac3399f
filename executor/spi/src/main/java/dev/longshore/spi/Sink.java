package dev.longshore.spi;

import java.util.Optional;

/**
 * Where a source puts one split's rows: as undecoded bytes if both speak one bulk format, or else as typed values. A
 * source uses one of the two, once. The target that made the sink ends it.
 */
public interface Sink {
    /** Present if the target can take every column as it is in this format. */
    default Optional<BulkWriter> bulk(String format) {
        return Optional.empty();
    }

    RowWriter rows();
}
