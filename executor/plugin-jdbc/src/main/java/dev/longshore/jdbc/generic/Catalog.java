package dev.longshore.jdbc.generic;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.MetadataKeys;
import dev.longshore.jdbc.engine.UniqueKey;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Relation;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A schema's tables and columns, from the driver's metadata. Its patterns are escaped, and its answers checked. */
final class Catalog {
    /**
     * @param fraction the digits that it keeps after the point, where the driver says
     * @param fallback SQL for its default
     */
    record Entry(
            String name,
            SqlType type,
            boolean nullable,
            Optional<Integer> fraction,
            Optional<String> fallback,
            boolean identity,
            boolean generated) {}

    private Catalog() {}

    /** Empty in a database without schemas. */
    static String schema(Database database) throws SQLException {
        DatabaseMetaData metadata = database.connection().getMetaData();
        String wanted = database.settings().endpoint().schema();
        if (!metadata.supportsSchemasInDataManipulation()) {
            if (wanted.isEmpty()) {
                return "";
            }
            String end = database.settings().endpoint().field();
            throw new LoadException(
                    Reason.UNUSABLE_DATABASE, "The " + end + " has no schemas; remove " + end + ".schema.");
        }
        String name = wanted.isEmpty() ? database.connection().getSchema() : wanted;
        try (ResultSet rows = metadata.getSchemas()) {
            while (rows.next()) {
                if (rows.getString(1).equals(name)) {
                    return name;
                }
            }
        }
        throw database.missingSchema(wanted);
    }

    /** The tables and views whose names begin so. */
    static Map<String, Relation.Kind> tables(Database database, String prefix) throws SQLException {
        Map<String, Relation.Kind> kinds = new TreeMap<>();
        try (ResultSet rows = metadata(database)
                .getTables(
                        database.connection().getCatalog(),
                        schemaPattern(database),
                        pattern(database, prefix) + "%",
                        new String[] {"TABLE", "BASE TABLE", "VIEW"})) {
            while (rows.next()) {
                String name = rows.getString("TABLE_NAME");
                if (name.startsWith(prefix)) {
                    kinds.put(
                            name,
                            rows.getString("TABLE_TYPE").equals("VIEW") ? Relation.Kind.VIEW : Relation.Kind.TABLE);
                }
            }
        }
        return kinds;
    }

    static boolean exists(Database database, String table) throws SQLException {
        return tables(database, table).containsKey(table);
    }

    static List<Relation> relations(Database database) throws SQLException {
        List<Relation> relations = new ArrayList<>();
        for (Map.Entry<String, Relation.Kind> table : tables(database, "").entrySet()) {
            Set<String> references = new TreeSet<>();
            try (ResultSet rows = metadata(database)
                    .getImportedKeys(
                            database.connection().getCatalog(), MetadataKeys.schema(database), table.getKey())) {
                while (rows.next()) {
                    if (Objects.equals(rows.getString("PKTABLE_SCHEM"), MetadataKeys.schema(database))) {
                        references.add(rows.getString("PKTABLE_NAME"));
                    }
                }
            }
            relations.add(new Relation(table.getKey(), table.getValue(), List.copyOf(references)));
        }
        return relations;
    }

    /** Empty if there is no such table. Types are those of a query, since the catalog shows an array as its element. */
    static List<Entry> columns(Database database, String table) throws SQLException {
        if (!exists(database, table)) {
            return List.of();
        }
        Map<String, SqlType> types = new HashMap<>();
        try (PreparedStatement query = database.prepare("SELECT * FROM " + database.qualify(table) + " WHERE 1 = 0")) {
            ResultSetMetaData known = query.getMetaData();
            ResultSetMetaData result = known == null ? query.executeQuery().getMetaData() : known;
            for (int index = 1; index <= result.getColumnCount(); index++) {
                types.put(result.getColumnLabel(index), SqlType.of(result, index));
            }
        }
        List<Entry> columns = new ArrayList<>();
        try (ResultSet rows = metadata(database)
                .getColumns(
                        database.connection().getCatalog(), schemaPattern(database), pattern(database, table), "%")) {
            while (rows.next()) {
                boolean ours = rows.getString("TABLE_NAME").equals(table);
                String name = rows.getString("COLUMN_NAME");
                SqlType type = types.get(name);
                if (ours && type != null) {
                    columns.add(entry(name, type, rows));
                }
            }
        }
        if (columns.size() != types.size()) {
            throw new SQLException("its driver lists other columns than a query gives");
        }
        return columns;
    }

    /** Some drivers can be read only from left to right, and older ones lack the last columns. */
    private static Entry entry(String name, SqlType type, ResultSet row) throws SQLException {
        Optional<Integer> fraction =
                Optional.ofNullable(row.getString("DECIMAL_DIGITS")).map(Integer::valueOf);
        boolean nullable = row.getInt("NULLABLE") != DatabaseMetaData.columnNoNulls;
        Optional<String> fallback = Optional.ofNullable(row.getString("COLUMN_DEF"));
        int width = row.getMetaData().getColumnCount();
        boolean identity = width >= 23 && "YES".equals(row.getString(23));
        return new Entry(
                name,
                type,
                nullable,
                fraction,
                fallback,
                identity,
                !identity && width >= 24 && "YES".equals(row.getString(24)));
    }

    static List<UniqueKey> uniqueKeys(Database database, String table) throws SQLException {
        Map<String, List<String>> indexes = indexes(database, table, true);
        Set<String> primary = Set.copyOf(MetadataKeys.primary(database, table));
        return indexes.values().stream()
                .map(columns -> new UniqueKey(columns, primary.equals(Set.copyOf(columns)), Map.of()))
                .toList();
    }

    /** Their columns by their names, without those that have a condition. */
    static Map<String, List<String>> indexes(Database database, String table, boolean unique) throws SQLException {
        Map<String, List<String>> indexes = new TreeMap<>();
        try (ResultSet rows = metadata(database)
                .getIndexInfo(database.connection().getCatalog(), MetadataKeys.schema(database), table, unique, true)) {
            while (rows.next()) {
                String index = rows.getString("INDEX_NAME");
                String column = rows.getString("COLUMN_NAME");
                if (index != null && column != null && rows.getString("FILTER_CONDITION") == null) {
                    indexes.computeIfAbsent(index, unused -> new ArrayList<>()).add(column);
                }
            }
        }
        return indexes;
    }

    private static DatabaseMetaData metadata(Database database) throws SQLException {
        return database.connection().getMetaData();
    }

    private static @Nullable String schemaPattern(Database database) throws SQLException {
        return database.schema().isEmpty() ? null : pattern(database, database.schema());
    }

    private static String pattern(Database database, String name) throws SQLException {
        String escape = requireNonNullElse(metadata(database).getSearchStringEscape(), "");
        return name.replace(escape, escape + escape).replace("_", escape + "_").replace("%", escape + "%");
    }
}
