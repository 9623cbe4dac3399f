package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Cut;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * How a sample's weight, in rows or bytes, is spread over a column's values.
 *
 * @param marks some of the values, in the source's order, beginning with the lowest
 * @param total the weight of all sampled rows, with the NULLs
 */
record Sample(List<Mark> marks, long nullWeight, long total) {
    /**
     * @param bound the value's text, if it may become a bound
     * @param below the weight of all lower values
     * @param beginsRange whether it is the lowest in one of the equal ranges
     */
    record Mark(Optional<String> bound, long below, long weight, boolean beginsRange) {}

    Sample {
        marks = List.copyOf(marks);
    }

    Cut cut(String column, boolean nullSlice, long estimatedBytes, int slices) {
        List<String> bounds = new ArrayList<>();
        List<Long> weights = new ArrayList<>(nullSlice ? List.of(nullWeight) : List.of());
        int start = 0;
        for (int end : ends((double) total / slices)) {
            weights.add(below(end) - below(start));
            if (end < marks.size()) {
                bounds.add(marks.get(end).bound().orElseThrow());
            }
            start = end;
        }
        return new Cut(
                Cut.Method.COLUMN,
                column,
                nullSlice,
                bounds,
                weights.stream()
                        .map(weight -> (long) ((double) estimatedBytes * weight / total))
                        .toList());
    }

    /** The mark at which each slice ends. Equal ranges and heavy values fix some; the rest divide what lies between. */
    private List<Integer> ends(double share) {
        List<Integer> ends = new ArrayList<>();
        int start = 0;
        for (int index = 1; index < marks.size(); index++) {
            Mark mark = marks.get(index);
            boolean besideHeavy = mark.weight() >= share || marks.get(index - 1).weight() >= share;
            if (mark.bound().isPresent() && (mark.beginsRange() || besideHeavy)) {
                divide(start, index, share, ends);
                start = index;
            }
        }
        divide(start, marks.size(), share, ends);
        return ends;
    }

    private void divide(int start, int end, double share, List<Integer> ends) {
        long weight = below(end) - below(start);
        long parts = Math.round(weight / share);
        long part = 0;
        for (int index = start + 1; index < end; index++) {
            long reached = (below(index) - below(start)) * parts / weight;
            if (reached > part && marks.get(index).bound().isPresent()) {
                ends.add(index);
                part = reached;
            }
        }
        ends.add(end);
    }

    private long below(int index) {
        return index < marks.size() ? marks.get(index).below() : total - nullWeight;
    }
}
