package dev.longshore.jdbc.duckdb;

import dev.longshore.jdbc.blueprints.Ddl;
import dev.longshore.jdbc.blueprints.DuckdbBlueprints;
import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.ForeignKey;
import dev.longshore.jdbc.engine.Role;
import dev.longshore.jdbc.engine.TargetColumn;
import dev.longshore.jdbc.engine.TargetDialect;
import dev.longshore.jdbc.engine.UniqueKey;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.Column;
import dev.longshore.spi.TableShape;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the columns and keys of the tables in a session's schema. DuckDB takes a name in any letter case. */
final class DuckdbCatalog {
    private static final String HERE = " WHERE database_name = current_database() AND schema_name = ?";
    private static final String OF_TABLE = HERE + " AND lower(table_name) = lower(?)";

    private DuckdbCatalog() {}

    record Declared(String name, String type, boolean nullable, boolean defaulted, boolean key) {}

    /** This looks at one table, where duckdb_columns() would go through all. */
    static List<Declared> declared(Database database, String table) throws SQLException {
        try {
            return database.firstRows(
                    "SELECT * FROM (DESCRIBE " + database.qualify(table) + ")",
                    Integer.MAX_VALUE,
                    row -> new Declared(
                            row.getString(1),
                            row.getString(2),
                            row.getString(3).equals("YES"),
                            row.getString(5) != null,
                            "PRI".equals(row.getString(4))));
        } catch (SQLException e) {
            // This kind of error leaves a transaction open.
            if (database.reason(e) == Reason.TABLE_NOT_FOUND) {
                return List.of();
            }
            throw e;
        }
    }

    static Optional<TableShape> shape(Database database, String table) throws SQLException {
        List<Declared> declared = declared(database, table);
        List<Column> columns = declared.stream()
                .map(column -> DuckdbTypes.column(column.name(), column.type(), column.nullable(), Role.SOURCE))
                .toList();
        List<String> key =
                declared.stream().filter(Declared::key).map(Declared::name).toList();
        if (key.size() > 1) {
            key = database.strings(
                    "SELECT unnest(constraint_column_names) FROM duckdb_constraints()" + OF_TABLE
                            + " AND constraint_type = 'PRIMARY KEY'",
                    database.schema(),
                    table);
        }
        return columns.isEmpty() ? Optional.empty() : Optional.of(new TableShape(columns, spelledAs(declared, key)));
    }

    private static List<String> spelledAs(List<Declared> columns, List<String> names) {
        return names.stream()
                .map(name -> columns.stream()
                        .map(Declared::name)
                        .filter(name::equalsIgnoreCase)
                        .findFirst()
                        .orElse(name))
                .toList();
    }

    static Optional<List<TargetColumn>> existingColumns(Database database, String table) throws SQLException {
        List<Declared> declared = declared(database, table);
        if (declared.isEmpty()) {
            return Optional.empty();
        }
        // Only a table's SQL tells a generated column from one with a default.
        List<Ddl> definitions = DuckdbBlueprints.definitions(database, table);
        if (definitions.isEmpty()) {
            // DuckDB's own views, such as pg_type, are found in every schema, and a table may take their names.
            if (database.number(
                            "SELECT count(*) FROM duckdb_views()" + HERE
                                    + " AND lower(view_name) = lower(?) AND NOT internal",
                            database.schema(),
                            table)
                    == 0) {
                return Optional.empty();
            }
            throw TargetDialect.notATable(table);
        }
        return Optional.of(IntStream.range(0, declared.size())
                .mapToObj(i -> {
                    Declared column = declared.get(i);
                    return new TargetColumn(
                            DuckdbTypes.column(column.name(), column.type(), column.nullable(), Role.TARGET),
                            column.type(),
                            TargetColumn.Filling.of(definitions.get(i).has("ALWAYS"), column.defaulted()));
                })
                .toList());
    }

    /** A foreign key stays within its schema, and has no actions. */
    static List<ForeignKey> referrers(Database database, String table) throws SQLException {
        List<Declared> columns = declared(database, table);
        return database.query(
                "SELECT table_name, constraint_column_names, referenced_column_names FROM duckdb_constraints()" + HERE
                        + " AND constraint_type = 'FOREIGN KEY' AND lower(referenced_table) = lower(?) ORDER BY 1, constraint_index",
                row -> new ForeignKey(
                        database.schema(),
                        row.getString(1),
                        List.of(row.getString(1)),
                        names(row, 2),
                        spelledAs(columns, names(row, 3)),
                        false),
                database.schema(),
                table);
    }

    private static List<String> names(ResultSet row, int index) throws SQLException {
        return Stream.of((Object[]) row.getArray(index).getArray())
                .map(String::valueOf)
                .toList();
    }

    static List<UniqueKey> uniqueKeys(Database database, String table) throws SQLException {
        List<Declared> columns = declared(database, table);
        List<Ddl> definitions = DuckdbBlueprints.definitions(database, table);
        Map<String, String> collations = new HashMap<>();
        definitions.stream()
                .limit(columns.size())
                .forEach(column -> column.nameAfter("COLLATE").ifPresent(name -> collations.put(column.name(0), name)));
        List<UniqueKey> keys = new ArrayList<>(database.query(
                "SELECT constraint_column_names, constraint_type = 'PRIMARY KEY' FROM duckdb_constraints()" + OF_TABLE
                        + " AND constraint_type IN ('PRIMARY KEY', 'UNIQUE') ORDER BY constraint_index",
                row -> new UniqueKey(spelledAs(columns, names(row, 1)), row.getBoolean(2), collations),
                database.schema(),
                table));
        for (String sql : database.strings(
                "SELECT sql FROM duckdb_indexes()" + OF_TABLE + " AND is_unique ORDER BY 1",
                database.schema(),
                table)) {
            List<String> key = spelledAs(
                    columns,
                    Ddl.of(sql, Ddl.Quoting.STANDARD).items().stream()
                            .map(item -> item.size() == 1 ? item.name(0) : "")
                            .toList());
            if (!key.contains("")) {
                keys.add(new UniqueKey(key, false, collations));
            }
        }
        return keys;
    }

    /** The columns whose update DuckDB turns into a delete and an insert, if other rows may refer to the table's. */
    static Set<String> rewritingColumns(Database database, String table) throws SQLException {
        if (referrers(database, table).isEmpty()) {
            return Set.of();
        }
        List<Declared> columns = declared(database, table);
        Set<String> found = new HashSet<>(spelledAs(
                columns,
                database.strings(
                        "SELECT unnest(constraint_column_names) FROM duckdb_constraints()" + OF_TABLE
                                + " AND constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY')",
                        database.schema(),
                        table)));
        for (String sql : database.strings("SELECT sql FROM duckdb_indexes()" + OF_TABLE, database.schema(), table)) {
            Ddl.of(sql, Ddl.Quoting.STANDARD)
                    .items()
                    .forEach(item -> IntStream.range(0, item.size())
                            .forEach(i -> found.addAll(spelledAs(columns, List.of(item.name(i))))));
        }
        columns.stream()
                .filter(column -> column.type().contains("[") || column.type().contains("MAP("))
                .forEach(column -> found.add(column.name()));
        return found;
    }
}
