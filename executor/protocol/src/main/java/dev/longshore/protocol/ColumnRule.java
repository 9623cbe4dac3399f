package dev.longshore.protocol;

/**
 * One column that a table delivers.
 *
 * @param text a column's name, a constant or an expression
 * @param as empty to keep the source's name
 * @param type in the target's SQL; empty for the nearest
 */
public record ColumnRule(Origin origin, String text, String as, String type) {
    public enum Origin {
        NAME,
        /** A constant that is a number or a boolean if it is written like one. */
        VALUE,

        EXPRESSION
    }
}
