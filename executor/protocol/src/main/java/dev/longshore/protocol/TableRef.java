package dev.longshore.protocol;

/**
 * One table of a job. No two have the same target.
 *
 * @param rule its index in {@link JobDefinition#tables}
 */
public record TableRef(String source, String target, int rule) {}
