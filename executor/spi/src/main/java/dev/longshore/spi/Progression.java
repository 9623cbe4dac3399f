package dev.longshore.spi;

/**
 * What an incremental load's watermark is a place in.
 *
 * @param key becomes the {@link Increment#key}
 * @param column as {@link SourceTable#base} spells it
 */
public record Progression(String key, String column) {}
