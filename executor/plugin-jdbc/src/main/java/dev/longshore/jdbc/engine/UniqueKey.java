package dev.longshore.jdbc.engine;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The columns of a unique index that rows can be merged by.
 *
 * @param collations by column, where rows must be compared otherwise than staging would
 */
public record UniqueKey(List<String> columns, boolean primary, Map<String, String> collations) {
    public UniqueKey {
        columns = List.copyOf(columns);
        collations = Map.copyOf(collations);
    }

    boolean has(Collection<String> exactly) {
        return Set.copyOf(columns).equals(Set.copyOf(exactly));
    }

    String named() {
        return "(" + String.join(", ", columns) + ")";
    }
}
