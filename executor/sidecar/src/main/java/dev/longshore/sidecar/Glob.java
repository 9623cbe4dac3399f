package dev.longshore.sidecar;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A pattern with {@code *} and {@code ?}. Unlike a regular expression, no pattern makes it take exponential time. */
final class Glob {
    private Glob() {}

    /** The names that match as written or, if none does, those that match in another letter case. */
    static Set<String> select(String pattern, List<String> names) {
        Set<String> exact = select(pattern, names, UnaryOperator.identity());
        return exact.isEmpty() ? select(pattern, names, NameIndex::fold) : exact;
    }

    private static Set<String> select(String pattern, List<String> names, UnaryOperator<String> fold) {
        int[] wanted = fold.apply(pattern).codePoints().toArray();
        return names.stream()
                .filter(name -> matches(wanted, fold.apply(name).codePoints().toArray()))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static boolean matches(int[] pattern, int[] name) {
        // Entry i says whether the pattern so far matches the name's first i characters.
        boolean[] matched = new boolean[name.length + 1];
        matched[0] = true;
        for (int symbol : pattern) {
            if (symbol == '*') {
                for (int i = 1; i <= name.length; i++) {
                    matched[i] |= matched[i - 1];
                }
            } else {
                for (int i = name.length; i > 0; i--) {
                    matched[i] = matched[i - 1] && (symbol == '?' || symbol == name[i - 1]);
                }
                matched[0] = false;
            }
        }
        return matched[name.length];
    }
}
