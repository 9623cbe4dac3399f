package dev.longshore.jdbc.embedded;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.ForeignKey;
import dev.longshore.jdbc.engine.UniqueKey;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads an H2 table's keys. */
final class H2Keys {
    private H2Keys() {}

    static List<ForeignKey> referrers(Database database, String table) throws SQLException {
        record Key(String schema, String table, String name, int updateRule) {}
        Map<Key, List<String>> columns = new LinkedHashMap<>();
        Map<Key, List<String>> parentColumns = new HashMap<>();
        try (ResultSet rows = database.connection().getMetaData().getExportedKeys(null, database.schema(), table)) {
            while (rows.next()) {
                Key key = new Key(
                        rows.getString("FKTABLE_SCHEM"),
                        rows.getString("FKTABLE_NAME"),
                        rows.getString("FK_NAME"),
                        rows.getInt("UPDATE_RULE"));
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

    static List<UniqueKey> unique(Database database, String table) throws SQLException {
        return database.query(
                """
                SELECT ARRAY_AGG(c.COLUMN_NAME ORDER BY c.ORDINAL_POSITION), i.INDEX_TYPE_NAME = 'PRIMARY KEY'
                FROM INFORMATION_SCHEMA.INDEXES i JOIN INFORMATION_SCHEMA.INDEX_COLUMNS c
                  ON c.INDEX_SCHEMA = i.INDEX_SCHEMA AND c.INDEX_NAME = i.INDEX_NAME AND c.IS_UNIQUE
                  AND c.TABLE_NAME = i.TABLE_NAME
                WHERE i.TABLE_SCHEMA = ? AND i.TABLE_NAME = ? GROUP BY i.INDEX_NAME, i.INDEX_TYPE_NAME""",
                row -> new UniqueKey(
                        Stream.of((Object[]) row.getArray(1).getArray())
                                .map(String::valueOf)
                                .toList(),
                        row.getBoolean(2),
                        Map.of()),
                database.schema(),
                table);
    }
}
