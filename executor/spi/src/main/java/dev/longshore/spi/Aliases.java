package dev.longshore.spi;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names that a query gives in place of others, as in {@code email AS contact}, found by its words alone. */
final class Aliases {
    /** A comment, a string, a quoted name, a word or a sign. */
    private static final Pattern TOKEN =
            Pattern.compile("(?s)--[^\\n]*+|/\\*.*?\\*/|'[^']*+'|\"([^\"]*+)\"|`([^`]*+)`|([\\w$\\P{ASCII}]++)|\\S");

    private static final Set<String> KEYWORDS = Set.of("""
            all and between by case distinct else end from having in is join like not null on or select then union \
            when where with""".split(" "));

    private Aliases() {}

    /** Every word and quoted name, folded. */
    static List<String> words(String query, UnaryOperator<String> fold) {
        return TOKEN.matcher(query)
                .results()
                .flatMap(token -> Stream.of(token.group(1), token.group(2), token.group(3)))
                .filter(Objects::nonNull)
                .map(fold)
                .toList();
    }

    /** The name, and those that it stands for directly or through others. All are in the folded form. */
    static Set<String> behind(String name, String query, UnaryOperator<String> fold) {
        Map<String, Set<String>> inner = new HashMap<>();
        String before = "";
        for (Matcher token = TOKEN.matcher(query); token.find(); ) {
            String word = fold.apply(requireNonNullElse(token.group(3), ""));
            if (!word.equals("as")
                    && !token.group().startsWith("--")
                    && !token.group().startsWith("/*")) {
                String quoted = requireNonNullElse(token.group(1), requireNonNullElse(token.group(2), ""));
                String current = KEYWORDS.contains(word) ? "" : word + fold.apply(quoted);
                if (!before.isEmpty() && !current.isEmpty()) {
                    inner.computeIfAbsent(current, unused -> new HashSet<>()).add(before);
                }
                before = current;
            }
        }
        Set<String> names = new HashSet<>();
        Deque<String> unseen = new ArrayDeque<>(List.of(fold.apply(name)));
        while (!unseen.isEmpty()) {
            String next = unseen.remove();
            if (names.add(next)) {
                unseen.addAll(inner.getOrDefault(next, Set.of()));
            }
        }
        return names;
    }
}
