package dev.longshore.jdbc.engine;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The parts of a statement that updates the rows whose key is there and adds the others. All names are quoted.
 *
 * @param rows a query without a WHERE clause that yields {@code columns}
 * @param updated the columns that take the incoming values in a row that is there
 * @param reset the columns that take their defaults in such a row
 */
public record Upsert(
        String table, List<String> columns, String rows, List<String> key, List<String> updated, List<String> reset) {
    private static final String OLD = "longshore_old";
    private static final String NEW = "longshore_new";

    /** The SQL standard's form. */
    public String asMerge() {
        String assignments = Stream.concat(
                        updated.stream().map(column -> column + " = " + NEW + "." + column),
                        reset.stream().map(column -> column + " = DEFAULT"))
                .collect(Collectors.joining(", "));
        return "MERGE INTO " + table + " " + OLD + " USING (" + rows + ") " + NEW + " ON "
                + key.stream()
                        .map(column -> OLD + "." + column + " = " + NEW + "." + column)
                        .collect(Collectors.joining(" AND "))
                + (assignments.isEmpty() ? "" : " WHEN MATCHED THEN UPDATE SET " + assignments)
                + " WHEN NOT MATCHED THEN INSERT (" + String.join(", ", columns) + ") OVERRIDING SYSTEM VALUE VALUES ("
                + columns.stream().map(column -> NEW + "." + column).collect(Collectors.joining(", ")) + ")";
    }

    /** The form of PostgreSQL and SQLite. */
    public String asOnConflict(TargetDialect dialect) {
        String assignments = Stream.concat(updated.stream(), reset.stream())
                .map(column -> column + " = excluded." + column)
                .collect(Collectors.joining(", "));
        // The alias is for a table named excluded. Without WHERE, SQLite would read ON as a join's.
        return dialect.insertInto(table + " AS " + OLD, String.join(", ", columns)) + " " + rows
                + " WHERE TRUE ON CONFLICT (" + String.join(", ", key) + ") DO "
                + (assignments.isEmpty() ? "NOTHING" : "UPDATE SET " + assignments);
    }

    /** For a database whose own upsert would also merge by other unique keys. */
    public List<String> asUpdateJoinThenInsert() {
        String matching = key.stream()
                .map(column -> OLD + "." + column + " = " + NEW + "." + column)
                .collect(Collectors.joining(" AND "));
        String assignments = Stream.concat(
                        updated.stream().map(column -> OLD + "." + column + " = " + NEW + "." + column),
                        reset.stream().map(column -> OLD + "." + column + " = DEFAULT"))
                .collect(Collectors.joining(", "));
        String insert = "INSERT INTO " + table + " (" + String.join(", ", columns) + ") SELECT " + NEW + ".* FROM ("
                + rows + ") " + NEW + " LEFT JOIN " + table + " " + OLD + " ON " + matching + " WHERE " + OLD + "."
                + key.get(0) + " IS NULL";
        return assignments.isEmpty()
                ? List.of(insert)
                : List.of(
                        "UPDATE (" + rows + ") " + NEW + " STRAIGHT_JOIN " + table + " " + OLD + " ON " + matching
                                + " SET " + assignments,
                        insert);
    }
}
