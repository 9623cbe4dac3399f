package dev.longshore.jdbc.embedded;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.UniqueKey;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads an H2 table's keys. */
final class H2Keys {
    private H2Keys() {}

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
