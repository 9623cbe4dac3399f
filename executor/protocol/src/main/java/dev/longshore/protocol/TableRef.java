package dev.longshore.protocol;

/**
 * One table of a job. No two have the same target.
 *
 * @param source a table or view; for a query, its name in the target
 * @param rule its index in {@link JobDefinition#tables}
 */
public record TableRef(String source, String target, int rule) {}
