package dev.longshore.spi;

public record SourceTable(String name, TableShape shape) {}
