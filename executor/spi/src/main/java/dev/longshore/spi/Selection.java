package dev.longshore.spi;

import dev.longshore.protocol.Glob;
import dev.longshore.protocol.Mapping;
import dev.longshore.protocol.ReadRule;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * What to read from a source. Params are filled in already in names and constants, but not in SQL.
 *
 * @param name of a table or view, or what messages call a query
 * @param field the entry that {@code read} comes from, such as {@code spec.tables[2]}
 */
public record Selection(String name, String field, ReadRule read, Mapping mapping) {
    /** A rule of {@code mapping.columns}, with its place in the manifest. */
    public record Mask(String field, String expression) {
        public boolean drops() {
            return expression.isEmpty();
        }
    }

    /** All of a table, as it is. */
    public static Selection of(String name) {
        return new Selection(name, "spec.tables", ReadRule.ALL, Mapping.NONE);
    }

    public boolean isQuery() {
        return !read.query().isEmpty();
    }

    /** The first rule that matches the column, or one that a query renames to it. Letter case never matters, since a miss would be a leak. */
    public Optional<Mask> maskOf(String column) {
        if (mapping.columns().isEmpty()) {
            return Optional.empty();
        }
        Set<String> names = Aliases.behind(column, read.query(), Selection::fold);
        for (int i = 0; i < mapping.columns().size(); i++) {
            Mapping.Mask rule = mapping.columns().get(i);
            if (names.stream().anyMatch(name -> Glob.matches(fold(rule.match()), name))) {
                return Optional.of(new Mask("spec.mapping.columns[" + i + "]", rule.expression()));
            }
        }
        return Optional.empty();
    }

    /** A name that a rule hides and a query uses, but not for a column of its result, which may then show it all the same. */
    Optional<String> hiddenWithin(TableShape result) {
        Set<String> traced = new HashSet<>();
        result.columns().forEach(column -> traced.addAll(Aliases.behind(column.name(), read.query(), Selection::fold)));
        return Aliases.words(read.query(), Selection::fold).stream()
                .filter(word -> !traced.contains(word)
                        && mapping.columns().stream().anyMatch(rule -> Glob.matches(fold(rule.match()), word)))
                .findFirst();
    }

    public boolean drops(String column) {
        return maskOf(column).filter(Mask::drops).isPresent();
    }

    /** Letter by letter, since the dotted I and the final sigma have no single lower case. */
    private static String fold(String name) {
        var folded = new StringBuilder();
        name.codePoints()
                .forEach(letter -> folded.appendCodePoint(Character.toLowerCase(Character.toUpperCase(letter))));
        return folded.toString();
    }
}
