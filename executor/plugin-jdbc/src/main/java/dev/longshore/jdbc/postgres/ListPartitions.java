package dev.longshore.jdbc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.Layout;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/** Gives a table that is partitioned by lists, one column a level, a partition for each incoming value that lacks one. */
final class ListPartitions {
    /** Each takes locks until the commit, and a server's default lock table has room for a few thousand. */
    private static final int MOST_NEW = 1000;

    private static final int MAX_STEM_CHARACTERS = 54;

    private final Database database;
    private final Layout layout;
    private final List<String> columns;

    ListPartitions(Database database, Layout layout, List<String> columns) {
        this.database = database;
        this.layout = layout;
        this.columns = columns;
    }

    void addFor(String incoming) throws SQLException {
        String table = database.qualify(layout.name());
        // Partitions of another kind are their owner's to make.
        if (database.number(
                        "SELECT (pg_get_partkeydef(?::regclass) = format('LIST (%I)', ?::text))::int",
                        table, columns.get(0))
                == 0) {
            return;
        }
        String placed = String.join(
                " OR ",
                database.strings(
                        "SELECT '(' || coalesce(pg_get_partition_constraintdef(relid), 'TRUE') || ')' FROM pg_partition_tree(?::regclass) WHERE isleaf AND level > 0",
                        table));
        List<List<String>> missing = database.firstRows(
                "SELECT "
                        + columns.stream()
                                .map(column -> "quote_nullable(" + database.quote(column) + ")")
                                .collect(Collectors.joining(", "))
                        + " FROM (SELECT DISTINCT " + database.quoteAll(columns.stream()) + " FROM (" + incoming
                        + ") longshore_new" + (placed.isEmpty() ? "" : " WHERE (" + placed + ") IS NOT TRUE")
                        + ") longshore_values",
                MOST_NEW + 1,
                this::literals);
        if (missing.size() > MOST_NEW) {
            throw new LoadException(
                    Reason.SCHEMA_MISMATCH,
                    "Table " + layout.name() + " would gain over " + MOST_NEW
                            + " partitions in one load; choose partitionBy columns with fewer values than ("
                            + String.join(", ", columns) + "), or load it in parts.");
        }
        for (List<String> values : missing) {
            String parent = layout.name();
            for (int level = 0; level < columns.size(); level++) {
                parent = add(parent, values.subList(0, level + 1));
            }
        }
    }

    private List<String> literals(ResultSet row) throws SQLException {
        List<String> literals = new ArrayList<>();
        for (int i = 1; i <= columns.size(); i++) {
            literals.add(row.getString(i));
        }
        return literals;
    }

    /** Attached afterwards, since creating it as a partition would lock readers out until the commit. */
    private String add(String parent, List<String> values) throws SQLException {
        String stem = (layout.name() + "_" + String.join("_", values))
                .replaceAll("\\W+", "_")
                .replaceAll("_+", "_")
                .replaceFirst("_$", "");
        String digest = UUID.nameUUIDFromBytes((layout.name() + values).getBytes(UTF_8))
                .toString()
                .substring(0, 8);
        String name = stem.substring(0, Math.min(stem.length(), MAX_STEM_CHARACTERS)) + "_" + digest;
        boolean leaf = values.size() == columns.size();
        if (leaf || database.number("SELECT count(to_regclass(?))", database.qualify(name)) == 0) {
            database.execute(List.of(
                    "CREATE TABLE " + database.qualify(name) + " (LIKE " + database.qualify(parent)
                            + " INCLUDING DEFAULTS INCLUDING CONSTRAINTS INCLUDING GENERATED)"
                            + (leaf ? "" : " PARTITION BY LIST (" + database.quote(columns.get(values.size())) + ")"),
                    "ALTER TABLE " + database.qualify(parent) + " ATTACH PARTITION " + database.qualify(name)
                            + " FOR VALUES IN (" + values.get(values.size() - 1) + ")"));
        }
        return name;
    }
}
