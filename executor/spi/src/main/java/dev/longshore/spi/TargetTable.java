package dev.longshore.spi;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.protocol.Mode;
import dev.longshore.protocol.WriteRule;
import java.util.Map;
import java.util.Optional;

/** A table to write, and what will arrive for it. */
public record TargetTable(String name, TableShape shape, Mode mode, WriteRule write, Extras extras) {
    /**
     * What is fixed when a table is staged. {@link Target#write} ignores it.
     *
     * @param types by column of the shape: what a created table declares, in the target's SQL
     */
    public record Extras(Map<String, String> types, Blueprint blueprint, Optional<Increment> increment) {
        public static final Extras NONE = new Extras(Map.of(), Blueprint.NONE, Optional.empty());

        public Extras {
            types = Map.copyOf(types);
        }
    }

    public TargetTable {
        // Stored staging records may lack these.
        write = requireNonNullElse(write, WriteRule.PLAIN);
        extras = requireNonNullElse(extras, Extras.NONE);
    }

    public TargetTable(String name, TableShape shape, Mode mode, WriteRule write) {
        this(name, shape, mode, write, Extras.NONE);
    }

    public TargetTable(String name, TableShape shape, Mode mode) {
        this(name, shape, mode, WriteRule.PLAIN);
    }

    public TargetTable withShape(TableShape other) {
        return new TargetTable(name, other, mode, write, extras);
    }
}
