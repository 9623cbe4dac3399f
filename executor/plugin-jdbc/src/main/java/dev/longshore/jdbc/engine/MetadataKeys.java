package dev.longshore.jdbc.engine;

import static java.util.Objects.requireNonNullElse;

import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A table's keys, as any driver's metadata gives them. */
public final class MetadataKeys {
    private MetadataKeys() {}

    /** The session's schema as metadata takes it. */
    public static @Nullable String schema(Database database) {
        return database.schema().isEmpty() ? null : database.schema();
    }

    public static List<String> primary(Database database, String table) throws SQLException {
        Map<Integer, String> key = new TreeMap<>();
        try (ResultSet rows = database.connection()
                .getMetaData()
                .getPrimaryKeys(database.connection().getCatalog(), schema(database), table)) {
            while (rows.next()) {
                key.put(rows.getInt("KEY_SEQ"), rows.getString("COLUMN_NAME"));
            }
        }
        return List.copyOf(key.values());
    }

    public static List<ForeignKey> referrers(Database database, String table) throws SQLException {
        record Key(String schema, String table, String name, int updateRule) {}
        Map<Key, List<String>> columns = new LinkedHashMap<>();
        Map<Key, List<String>> parentColumns = new HashMap<>();
        try (ResultSet rows = database.connection()
                .getMetaData()
                .getExportedKeys(database.connection().getCatalog(), schema(database), table)) {
            while (rows.next()) {
                int rule = rows.getInt("UPDATE_RULE");
                Key key = new Key(
                        requireNonNullElse(rows.getString("FKTABLE_SCHEM"), ""),
                        rows.getString("FKTABLE_NAME"),
                        rows.getString("FK_NAME"),
                        rule);
                columns.computeIfAbsent(key, unused -> new ArrayList<>()).add(rows.getString("FKCOLUMN_NAME"));
                parentColumns.computeIfAbsent(key, unused -> new ArrayList<>()).add(rows.getString("PKCOLUMN_NAME"));
            }
        }
        List<ForeignKey> referrers = new ArrayList<>();
        columns.forEach((key, own) -> referrers.add(new ForeignKey(
                key.schema(),
                key.table(),
                key.schema().equals(database.schema()) ? List.of(key.table()) : List.of(),
                own,
                parentColumns.getOrDefault(key, List.of()),
                key.updateRule() != DatabaseMetaData.importedKeyRestrict
                        && key.updateRule() != DatabaseMetaData.importedKeyNoAction)));
        return referrers;
    }
}
