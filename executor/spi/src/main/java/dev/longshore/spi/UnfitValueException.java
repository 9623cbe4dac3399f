package dev.longshore.spi;

import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;

/** A value that can't arrive unchanged. The source, which knows where it is, turns this into a failure with {@link #at}. */
public final class UnfitValueException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** @param value what kind of value it is, such as "text of over 12 characters"; never the data itself */
    public UnfitValueException(String value) {
        super(value);
    }

    /** @param row counted from 1 within the split */
    public LoadException at(String table, String column, long row, Split split) {

        return new LoadException(
                Reason.BAD_VALUE,
                "Table " + table + ", column " + column + ", " + row(row, split) + " holds " + getMessage()
                        + ", which the target's column can't take unchanged; correct the value, convert it with an expression, or give that column a type that fits (in a new table, with columns[].type or mapping.types).",
                this);
    }

    public static String row(long row, Split split) {
        return "row " + row + (split.equals(Split.WHOLE) ? "" : " of the split from slice " + split.firstSlice());
    }
}
