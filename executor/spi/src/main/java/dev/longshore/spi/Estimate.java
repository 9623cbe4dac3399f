package dev.longshore.spi;

/**
 * How large a table is, and whether it can be cut.
 *
 * @param splitNote how it would be cut, or why it can't be
 */
public record Estimate(long bytes, boolean splittable, String splitNote) {
    public static Estimate oneReader(long bytes, String why) {
        return new Estimate(bytes, false, "one reader, since " + why);
    }
}
