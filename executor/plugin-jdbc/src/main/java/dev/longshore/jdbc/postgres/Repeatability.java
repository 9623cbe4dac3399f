package dev.longshore.jdbc.postgres;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.SourceQuery;
import dev.longshore.jdbc.engine.SourceSql;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Whether readers that share a snapshot all see the same rows in a relation. If they might not, its splits could lose
 * or double rows, so any doubt means one reader.
 */
final class Repeatability {
    /** What a view's stored query tree shows, and what the user calls it. Ties are broken by the plan. */
    private static final List<Map.Entry<String, String>> CLAUSES = List.of(
            Map.entry(":limitCount {", "LIMIT"),
            Map.entry(":limitOffset {", "OFFSET"),
            Map.entry(":hasDistinctOn true", "DISTINCT ON"),
            Map.entry(":hasWindowFuncs true", "a window function"),
            Map.entry("{TABLESAMPLECLAUSE", "TABLESAMPLE"),
            Map.entry("{SQLVALUEFUNCTION", "a value of the session such as current_date"));

    private static final Pattern CALL = Pattern.compile(":(?:funcid|opfuncid|aggfnoid) (\\d+)");

    private Repeatability() {}

    /** What may differ between readers of the table or view itself, such as "LIMIT". */
    static Optional<String> doubt(Database database, SourceCatalog.Found table) throws SQLException {
        return table.simple() ? Optional.empty() : doubt(database, table.oid(), "SELECT oid FROM seen");
    }

    /**
     * The same for a user's query and filter. A read-only session can't have their trees stored, so each word before a
     * parenthesis stands for every function of that name, and the locks that planning takes tell the relations.
     */
    static Optional<String> doubt(Database database, SourceQuery query) throws SQLException {
        List<SourceSql> pieces = query.choosingRows();
        Optional<String> doubt =
                pieces.stream().flatMap(sql -> sql.doubt().stream()).findFirst();
        if (pieces.isEmpty() || doubt.isPresent()) {
            return doubt;
        }
        Object names = pieces.stream().flatMap(sql -> sql.calls().stream()).toArray(String[]::new);
        doubt = unsteady(
                database,
                Set.copyOf(database.query(
                        "SELECT oid::bigint FROM pg_catalog.pg_proc WHERE lower(proname) = ANY (?::text[])",
                        row -> row.getLong(1),
                        names)));
        if (doubt.isPresent()) {
            return doubt;
        }
        database.execute("SELECT FROM " + query.rows("") + " LIMIT 0");
        return doubt(
                database,
                0,
                "SELECT relation FROM pg_catalog.pg_lock_status() WHERE pid = pg_catalog.pg_backend_pid()");
    }

    /** @param relations a query for the OIDs to look at, which may use {@link SourceCatalog#READ_THROUGH} of the root */
    private static Optional<String> doubt(Database database, long root, String relations) throws SQLException {
        record Part(String name, boolean outsideSnapshot, String tree) {}
        List<Part> parts = database.query(
                SourceCatalog.READ_THROUGH + """
                        SELECT relname, relkind <> 'v', coalesce((SELECT ev_action::text FROM pg_catalog.pg_rewrite
                          WHERE ev_class = c.oid AND ev_type = '1'), '')
                        FROM pg_catalog.pg_class c
                        WHERE c.oid = ANY (ARRAY(%s)) AND relkind IN ('v', 'f', 'S') ORDER BY relname""".formatted(relations),
                row -> new Part(row.getString(1), row.getBoolean(2), row.getString(3)),
                root);
        Set<Long> functions = new HashSet<>();
        for (Part part : parts) {
            if (part.outsideSnapshot()) {
                return Optional.of("the foreign table or sequence " + part.name());
            }
            for (Map.Entry<String, String> clause : CLAUSES) {
                if (part.tree().contains(clause.getKey())) {
                    return Optional.of(clause.getValue());
                }
            }
            CALL.matcher(part.tree()).results().forEach(call -> functions.add(Long.parseLong(call.group(1))));
        }
        return functions.isEmpty() ? Optional.empty() : unsteady(database, functions);
    }

    /**
     * Stable is not enough, since each reader has its own clock and session. Of the built-in stable functions, age, the
     * pg_ family and those without arguments depend on these; any other stable function might. Most aggregates depend on
     * the order of their rows, and so does a sum of floats.
     */
    private static Optional<String> unsteady(Database database, Set<Long> functions) throws SQLException {
        return database
                .strings("""
                        SELECT proname || '()' FROM pg_catalog.pg_proc WHERE oid = ANY (?::bigint[]::oid[]) AND CASE
                          WHEN prokind = 'a' THEN oid >= 10000 OR NOT (
                            proname IN ('count', 'min', 'max', 'bool_and', 'bool_or', 'every')
                            OR proname IN ('sum', 'avg') AND proargtypes[0] NOT IN ('float4'::regtype, 'float8'::regtype))
                          WHEN provolatile = 's' THEN oid >= 10000 OR pronargs = 0 OR proname = 'age' OR proname ~ '^pg_'
                          ELSE provolatile = 'v' END
                        ORDER BY proname LIMIT 1""", (Object)
                        functions.stream().mapToLong(Long::longValue).toArray())
                .stream()
                .findFirst();
    }
}
