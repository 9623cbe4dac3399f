package dev.longshore.jdbc.mysql;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.SourceQuery;
import dev.longshore.spi.Selection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What a statement may read, judged by its words and those of the views that it names. It errs towards more.
 *
 * @param named the tables and views that it names itself, quoted
 * @param withoutSnapshots for each table among or behind them that ignores snapshots, a clause that says so
 */
record TablesRead(Set<String> named, List<String> withoutSnapshots) {
    private static final Pattern NAME = Pattern.compile("`((?:[^`]++|``)++)`|[\\w$\\P{ASCII}]++");

    private record Found(String schema, String name, Optional<String> engine) {}

    static TablesRead by(Database database, Selection selection, String statement) throws SQLException {
        Set<String> words = SourceQuery.hasUserSql(selection) ? words(statement) : Set.of(selection.name());
        Set<Found> seen = new LinkedHashSet<>(find(database, words));
        Set<String> named = new TreeSet<>();
        seen.forEach(found -> named.add(database.qualify(found.schema(), found.name())));
        for (Deque<Found> unread = new ArrayDeque<>(seen); !unread.isEmpty(); ) {
            Found next = unread.remove();
            if (next.engine().isEmpty()) {
                List<String> definition = database.strings(
                        "SELECT view_definition FROM information_schema.views WHERE table_schema = ? AND table_name = ?",
                        next.schema(),
                        next.name());
                find(database, words(String.join(" ", definition))).stream()
                        .filter(seen::add)
                        .forEach(unread::add);
            }
        }
        return new TablesRead(
                named,
                seen.stream()
                        .flatMap(found -> found
                                .engine()
                                .filter(engine -> !engine.equals("InnoDB"))
                                .map(engine -> "table " + found.name() + " uses " + engine + ", which has no snapshots")
                                .stream())
                        .toList());
    }

    private static Set<String> words(String sql) {
        return NAME.matcher(sql)
                .results()
                .map(word ->
                        word.group(1) == null ? word.group() : word.group(1).replace("``", "`"))
                // No name has a character that the catalog's own character set lacks.
                .filter(word -> word.chars().noneMatch(unit -> Character.isSurrogate((char) unit)))
                .collect(Collectors.toSet());
    }

    private static List<Found> find(Database database, Set<String> words) throws SQLException {
        List<Found> found = new ArrayList<>();
        if (words.isEmpty()) {
            return found;
        }
        String names = words.stream().map(database::literal).collect(Collectors.joining(", ", "(", ")"));
        Set<String> schemas = new TreeSet<>(Set.of(database.schema()));
        if (words.size() > 1) {
            schemas.addAll(database.strings(
                    "SELECT schema_name FROM information_schema.schemata WHERE schema_name IN " + names));
        }
        for (String schema : schemas) {
            found.addAll(database.query(
                    "SELECT table_name, engine FROM information_schema.tables WHERE table_schema = ? AND table_name IN "
                            + names,
                    row -> new Found(schema, row.getString(1), Optional.ofNullable(row.getString(2))),
                    schema));
        }
        return found;
    }
}
