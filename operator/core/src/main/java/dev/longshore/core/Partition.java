package dev.longshore.core;

import java.util.stream.IntStream;

/** Sorts the numbers below some size into groups, by joining pairs. */
final class Partition {
    private final int[] parent;

    Partition(int size) {
        parent = IntStream.range(0, size).toArray();
    }

    void join(int one, int other) {
        parent[group(one)] = group(other);
    }

    /** The member that stands for this one's group. */
    int group(int member) {
        int at = member;
        while (parent[at] != at) {
            parent[at] = parent[parent[at]];
            at = parent[at];
        }
        return at;
    }
}
