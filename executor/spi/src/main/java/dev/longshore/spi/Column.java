package dev.longshore.spi;

/** @param type what any target may rely on; a target of the same family can use {@code nativeType} instead */
public record Column(String name, ColumnType type, boolean nullable, NativeType nativeType) {}
