package dev.longshore.spi;

/**
 * The values that a column can hold, in terms that all databases share.
 *
 * @param size bits of an integer or a float, digits of a decimal, characters of text or bytes; 0 for no limit
 * @param scale digits after the point, of a decimal with a size or of seconds
 * @param notation whether its text is how a database writes values of another type, and so is parsed on the way in
 */
public record ColumnType(Kind kind, int size, int scale, boolean notation) {
    /** An array, a range or any other type that few databases have, which travels as the text that its own prints. */
    public static final ColumnType NOTATION = new ColumnType(Kind.TEXT, 0, 0, true);

    public ColumnType(Kind kind, int size, int scale) {
        this(kind, size, scale, false);
    }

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
        /** Every value has as many as the size says, if there is one. */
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
