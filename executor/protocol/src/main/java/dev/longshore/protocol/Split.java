package dev.longshore.protocol;

import java.util.Optional;

/**
 * The rows that one target transaction takes: those with NULL in the column if {@code nulls}, and those with
 * {@code lower <= value < upper} if {@code values}. A missing bound is open.
 */
public record Split(
        int firstSlice,
        int endSlice,
        Cut.Method method,
        String column,
        boolean nulls,
        boolean values,
        Optional<String> lower,
        Optional<String> upper) {
    /** The only split of a table that isn't cut. */
    public static final Split WHOLE = Cut.whole(0).split(0, 1);
}
