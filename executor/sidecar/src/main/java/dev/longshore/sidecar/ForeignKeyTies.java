package dev.longshore.sidecar;

import dev.longshore.protocol.TableRef;
import dev.longshore.spi.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** Which of a job's tables refer to which others, in the source or in the target. */
final class ForeignKeyTies {
    private final Map<String, Set<String>> tiesByTarget = new HashMap<>();

    ForeignKeyTies(List<TableRef> tables, List<Relation> inSource, List<Relation> inTarget) {
        add(tables, inSource, TableRef::source);
        add(tables, inTarget, TableRef::target);
    }

    /** The target names of the job's other tables that this one refers to. */
    List<String> of(TableRef table) {
        return List.copyOf(tiesByTarget.getOrDefault(table.target(), Set.of()));
    }

    /** Some databases ignore letter case in names, and a tie too many only makes two tables publish together. */
    private void add(List<TableRef> tables, List<Relation> relations, Function<TableRef, String> nameAtThisEnd) {
        var ours = new NameIndex<>(tables, nameAtThisEnd);
        for (Relation relation : relations) {
            for (TableRef child : ours.find(relation.name())) {
                relation.references().stream()
                        .flatMap(name -> ours.find(name).stream())
                        .filter(parent -> !parent.equals(child))
                        .forEach(parent -> tiesByTarget
                                .computeIfAbsent(child.target(), unused -> new TreeSet<>())
                                .add(parent.target()));
            }
        }
    }
}
