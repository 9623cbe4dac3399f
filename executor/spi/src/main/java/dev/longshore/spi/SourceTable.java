package dev.longshore.spi;

/** @param splitNote how it would be cut, or why it can't be */
public record SourceTable(String name, TableShape shape, long estimatedBytes, boolean splittable, String splitNote) {}
