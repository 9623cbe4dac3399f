package dev.longshore.spi;

import dev.longshore.protocol.Mode;

/** A table to write, and what will arrive for it. */
public record TargetTable(String name, TableShape shape, Mode mode) {}
