package dev.longshore.spi;

/** The columns that a source delivers, in order, and their primary key. */
public record TableShape() {}
