package dev.longshore.spi;

import java.util.Optional;

/**
 * How an incremental load moves a watermark, which is the source's text for a value of its column.
 *
 * @param key tells this source, table, filter and column from others that load the same target table
 * @param column its name in the table's shape; empty if it isn't delivered unchanged
 * @param from what {@link Target#watermark} said before the rows were read
 * @param to empty if there is still no value
 */
public record Increment(String key, String column, Optional<String> from, Optional<String> to) {}
