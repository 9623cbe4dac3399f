package dev.longshore.sidecar;

import dev.longshore.protocol.Glob;
import dev.longshore.protocol.Mapping;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.TableRef;
import dev.longshore.protocol.TableRule;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Relation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Applies {@code spec.tables} to what a source holds. The first rule that matches a table wins, but a table that one
 * rule names may be named again for another target. */
final class TableSelection {
    private static final String OWN_PREFIX = "_longshore";
    private static final int NAMES_IN_A_MESSAGE = 8;

    private TableSelection() {}

    static List<TableRef> choose(List<TableRule> rules, Mapping mapping, Params params, List<Relation> relations) {
        List<Relation> visible = relations.stream()
                .filter(relation -> !isOwn(relation.name()))
                .sorted(Comparator.comparing(Relation::name))
                .toList();
        List<String> tables = visible.stream()
                .filter(relation -> relation.kind() == Relation.Kind.TABLE)
                .map(Relation::name)
                .toList();
        var index = new NameIndex<>(visible, Relation::name);

        List<TableRef> chosen = new ArrayList<>();
        Set<String> matched = new HashSet<>();
        Map<String, Set<String>> targetsOfNamed = new HashMap<>();
        for (int i = 0; i < rules.size(); i++) {
            TableRule rule = rules.get(i);
            String field = "spec.tables[" + i + "]";
            if (!rule.read().query().isEmpty()) {
                String as = params.name(field + ".as", rule.as());
                chosen.add(new TableRef(as, as, i));
            } else if (rule.name().isEmpty()) {
                for (String source : matched(rule, field, params, tables)) {
                    if (!targetsOfNamed.containsKey(source) && matched.add(source)) {
                        chosen.add(new TableRef(source, usualTarget(source, mapping, params), i));
                    }
                }
            } else {
                // A retry names what a glob matched, just as the source spells it.
                String name =
                        index.find(rule.name()).isEmpty() ? params.name(field + ".name", rule.name()) : rule.name();
                String source = named(name, i, index, tables);
                String target = rule.as().isEmpty()
                        ? usualTarget(source, mapping, params)
                        : params.withTable(source).name(field + ".as", rule.as());
                if (!matched.contains(source)
                        && targetsOfNamed
                                .computeIfAbsent(source, unused -> new HashSet<>())
                                .add(target)) {
                    chosen.add(new TableRef(source, target, i));
                }
            }
        }
        if (chosen.isEmpty()) {
            throw new LoadException(
                    Reason.TABLE_NOT_FOUND,
                    tables.isEmpty()
                            ? "The source's schema has no tables; check spec.source.url and spec.source.schema."
                            : "spec.tables matches none of the source's tables, which are %s.".formatted(some(tables)));
        }

        checkTargets(chosen);
        return chosen;
    }

    private static String usualTarget(String source, Mapping mapping, Params params) {
        return mapping.nameCase().apply(params.withTable(source).name("spec.mapping.tableName", mapping.tableName()));
    }

    private static Set<String> matched(TableRule rule, String field, Params params, List<String> tables) {
        Set<String> matched = matching(params.name(field + ".match", rule.match()), tables);
        List<String> candidates = List.copyOf(matched);
        rule.exclude()
                .forEach(pattern -> matched.removeAll(matching(params.name(field + ".exclude", pattern), candidates)));
        return matched;
    }

    private static String named(String name, int position, NameIndex<Relation> index, List<String> tables) {
        List<String> found = index.find(name).stream().map(Relation::name).toList();
        if (found.size() == 1) {
            return found.get(0);
        }
        String remedy;
        if (!found.isEmpty()) {
            remedy = "write it in the letter case of one of " + some(found);
        } else if (name.contains("*")) {
            remedy = "a pattern belongs in match, not in name";
        } else if (name.contains(".")) {
            remedy = "a schema belongs in spec.source.schema, not in the name";
        } else {
            remedy = tables.isEmpty() ? "its schema has no tables at all" : "its tables are " + some(tables);
        }
        throw new LoadException(
                Reason.TABLE_NOT_FOUND,
                "The source has no table or view \"%s\" (spec.tables[%d].name); %s.".formatted(name, position, remedy));
    }

    private static void checkTargets(List<TableRef> chosen) {
        Map<String, TableRef> byTarget = new HashMap<>();
        for (TableRef table : chosen) {
            if (isOwn(table.target())) {
                throw new LoadException(
                        Reason.INVALID_SPEC,
                        "The name %s (spec.tables[%d]) begins with %s, which is kept for Longshore's own tables; choose another."
                                .formatted(table.target(), table.rule(), OWN_PREFIX));
            }
            TableRef other = byTarget.putIfAbsent(table.target(), table);
            if (other != null) {
                throw new LoadException(
                        Reason.INVALID_SPEC,
                        "Tables \"%s\" and \"%s\" would both be loaded into \"%s\"; give one of them another name with as."
                                .formatted(other.source(), table.source(), table.target()));
            }
        }
    }

    private static boolean isOwn(String name) {
        return NameIndex.fold(name).startsWith(OWN_PREFIX);
    }

    private static String some(List<String> names) {
        int shown = Math.min(names.size(), NAMES_IN_A_MESSAGE);
        return String.join(", ", names.subList(0, shown))
                + (shown < names.size() ? " and %d more".formatted(names.size() - shown) : "");
    }

    /** The names that match as written or, if none does, those that match in another letter case. */
    static Set<String> matching(String glob, List<String> names) {
        Set<String> exact = matching(glob, names, UnaryOperator.identity());
        return exact.isEmpty() ? matching(glob, names, NameIndex::fold) : exact;
    }

    private static Set<String> matching(String glob, List<String> names, UnaryOperator<String> fold) {
        String folded = fold.apply(glob);
        return names.stream()
                .filter(name -> Glob.matches(folded, fold.apply(name)))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }
}
