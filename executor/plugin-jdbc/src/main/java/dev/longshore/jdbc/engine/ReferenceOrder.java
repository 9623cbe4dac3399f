package dev.longshore.jdbc.engine;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Orders things that refer to each other, by Tarjan's method. */
final class ReferenceOrder<T> {
    private static final int PLACED = Integer.MAX_VALUE;

    private final Function<T, List<T>> referrers;
    private final Map<T, Integer> visited = new HashMap<>();
    private final Deque<T> open = new ArrayDeque<>();
    private final List<List<T>> groups = new ArrayList<>();

    private ReferenceOrder(Function<T, List<T>> referrers) {
        this.referrers = referrers;
    }

    /** The members of a cycle share a group, and each group comes after those that refer to it. */
    static <T> List<List<T>> referrersFirst(Collection<T> all, Function<T, List<T>> referrers) {
        ReferenceOrder<T> order = new ReferenceOrder<>(referrers);
        all.forEach(order::visit);
        return order.groups;
    }

    /** Returns the earliest open visit that it leads back to. */
    private int visit(T item) {
        int own = visited.size();
        Integer earlier = visited.putIfAbsent(item, own);
        if (earlier != null) {
            return earlier;
        }
        int below = open.size();
        open.push(item);
        int earliest = own;
        for (T referrer : referrers.apply(item)) {
            earliest = Math.min(earliest, visit(referrer));
        }
        if (earliest == own) {
            List<T> group = new ArrayList<>();
            while (open.size() > below) {
                group.add(open.pop());
            }
            group.forEach(member -> visited.put(member, PLACED));
            groups.add(group);
        }
        return earliest;
    }
}
