package dev.longshore.protocol;

/** What happens to a target table that holds rows. Every mode creates a missing one. */
public enum Mode {
    CREATE,
    APPEND,
    REPLACE,
    REPLACE_PARTITIONS,
    UPSERT
}
