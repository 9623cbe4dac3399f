package dev.longshore.spi;

import java.util.Map;

/** A source table's defaults and indexes, which a target of the same family gives a table that it creates. */
public record Blueprint(String family) {
    public static final Blueprint NONE = new Blueprint("");

    /** @param names the delivered name of each column that is delivered unchanged, by its name in the source */
    public Blueprint renamed(Map<String, String> names) {
        return this;
    }
}
