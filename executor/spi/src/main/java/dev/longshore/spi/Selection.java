package dev.longshore.spi;

/**
 * What to read from a source.
 *
 * @param name of a table or view
 */
public record Selection(String name) {
    public static Selection of(String name) {
        return new Selection(name);
    }
}
