package dev.longshore.protocol;

import java.util.List;
import java.util.Optional;

/**
 * A table cut into slices, the finest pieces that it can be read in. A split is a run of neighbouring slices, so core
 * can cut again what hasn't started without asking the source. The first and last ranges are open.
 *
 * @param column what the bounds are values of; empty for {@link Method#PAGES}
 * @param nullSlice whether slice 0 holds the rows whose column is NULL, ahead of the ranges
 * @param bounds where one range ends and the next begins, in the source's own order and notation
 * @param estimatedBytes one figure for each slice
 */
public record Cut(Method method, String column, boolean nullSlice, List<String> bounds, List<Long> estimatedBytes) {
    public enum Method {
        PAGES,
        COLUMN
    }

    public Cut {
        bounds = List.copyOf(bounds);
        estimatedBytes = List.copyOf(estimatedBytes);
        if (estimatedBytes.size() != bounds.size() + (nullSlice ? 2 : 1)) {
            throw new IllegalArgumentException(
                    "%d bounds don't make %d slices".formatted(bounds.size(), estimatedBytes.size()));
        }
    }

    public static Cut whole(long estimatedBytes) {
        return new Cut(Method.PAGES, "", false, List.of(), List.of(estimatedBytes));
    }

    public int slices() {
        return estimatedBytes.size();
    }

    /** Slices {@code first} up to but without {@code end}. */
    public Split split(int first, int end) {
        int offset = nullSlice ? 1 : 0;
        int firstRange = Math.max(0, first - offset);
        int endRange = end - offset;
        boolean values = endRange > firstRange;
        return new Split(
                first,
                end,
                method,
                column,
                nullSlice && first == 0,
                values,
                firstRange > 0 ? Optional.of(bounds.get(firstRange - 1)) : Optional.empty(),
                values && end < slices() ? Optional.of(bounds.get(endRange - 1)) : Optional.empty());
    }
}
