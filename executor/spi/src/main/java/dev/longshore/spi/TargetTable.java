package dev.longshore.spi;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.protocol.Mode;
import dev.longshore.protocol.WriteRule;

/** A table to write, and what will arrive for it. */
public record TargetTable(String name, TableShape shape, Mode mode, WriteRule write) {
    public TargetTable {
        // Staging records that were stored without a rule have none.
        write = requireNonNullElse(write, WriteRule.PLAIN);
    }

    public TargetTable(String name, TableShape shape, Mode mode) {
        this(name, shape, mode, WriteRule.PLAIN);
    }
}
