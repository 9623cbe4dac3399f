package dev.longshore.protocol;

/** Proof, committed with the rows, that slices {@code firstSlice} up to {@code endSlice} are staged. */
public record Receipt(int firstSlice, int endSlice, long rows, long bytes) {}
