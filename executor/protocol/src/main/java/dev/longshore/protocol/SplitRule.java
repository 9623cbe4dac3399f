package dev.longshore.protocol;

/**
 * How a source is to cut a table.
 *
 * @param column empty for the primary key's leading column
 */
public record SplitRule(Strategy strategy, String column) {
    public static final SplitRule AUTO = new SplitRule(Strategy.AUTO, "");

    public enum Strategy {
        /** Page ranges where the source has them, and otherwise ranges of the column that hold equal bytes. */
        AUTO,
        /** Ranges of the column that hold equal numbers of rows. */
        COUNT,
        /** Equally wide ranges of the column, with the heavy ones divided. */
        CONDITION
    }
}
