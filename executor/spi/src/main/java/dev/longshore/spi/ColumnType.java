package dev.longshore.spi;

/**
 * The values that a column can hold, in terms that all databases share.
 *
 * @param size bits of an integer or a float, digits of a decimal, characters of text or bytes; 0 for no limit
 * @param scale digits after the point, of a decimal with a size or of seconds
 */
public record ColumnType(Kind kind, int size, int scale) {
    public enum Kind {
        BOOLEAN,
        INTEGER,
        FLOAT,
        DECIMAL,
        TEXT,
        BYTES,
        DATE,
        TIME,
        /** A date and a time of day, in no zone. */
        TIMESTAMP,
        INSTANT,
        UUID,
        /** A signed length of time, without days or months. */
        SPAN,
        BITS,
        /** Each value has its own type: an integer, a float, text or bytes. */
        ANY,
        /** Only a column that is {@linkplain NativeType#encodedLike encoded alike} can take it. */
        OTHER
    }

    public static ColumnType of(Kind kind) {
        return new ColumnType(kind, 0, 0);
    }

    public static ColumnType sized(Kind kind, int size) {
        return new ColumnType(kind, size, 0);
    }
}
