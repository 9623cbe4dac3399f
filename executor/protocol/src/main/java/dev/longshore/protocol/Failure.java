package dev.longshore.protocol;

/** @param message one sentence that names the place and the remedy, and holds no credential */
public record Failure(Reason reason, String message) {}
