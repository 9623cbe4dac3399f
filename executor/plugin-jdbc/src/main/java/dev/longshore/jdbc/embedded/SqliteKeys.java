package dev.longshore.jdbc.embedded;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.ForeignKey;
import dev.longshore.jdbc.engine.UniqueKey;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a SQLite table's keys, with their columns spelled as the tables declare them. */
final class SqliteKeys {
    private SqliteKeys() {}

    static List<ForeignKey> referrers(Database database, String table) throws SQLException {
        record Part(String table, int id, String column, String parentColumn, boolean acts) {}
        // A key that names no columns refers to the primary key.
        List<Part> parts = database.query(
                """
                SELECT t.name, k.id, k."from", p.name, k.on_update NOT IN ('NO ACTION', 'RESTRICT')
                FROM sqlite_schema t, pragma_foreign_key_list(t.name) k, pragma_table_xinfo(?1) p
                WHERE t.type = 'table' AND k."table" = ?1 COLLATE NOCASE
                  AND coalesce(p.name = k."to" COLLATE NOCASE, p.pk = k.seq + 1) ORDER BY t.name, k.id, k.seq""",
                row -> new Part(row.getString(1), row.getInt(2), row.getString(3), row.getString(4), row.getBoolean(5)),
                table);
        return grouped(parts, part -> part.id() + " " + part.table())
                .map(key -> new ForeignKey(
                        database.schema(),
                        key.get(0).table(),
                        List.of(key.get(0).table()),
                        key.stream().map(Part::column).toList(),
                        key.stream().map(Part::parentColumn).toList(),
                        key.get(0).acts()))
                .toList();
    }

    static List<UniqueKey> unique(Database database, String table) throws SQLException {
        record Part(String index, boolean primary, String column, String collation) {}
        // A primary key that is the row id has no index.
        List<Part> parts = database.query(
                """
                SELECT i.name, i.origin = 'pk', c.name, c.coll FROM pragma_index_list(?1) i, pragma_index_xinfo(i.name) c
                WHERE i."unique" AND NOT i.partial AND c.key
                  AND NOT EXISTS (SELECT 1 FROM pragma_index_info(i.name) WHERE name IS NULL)
                UNION ALL SELECT '', TRUE, name, 'BINARY' FROM pragma_table_info(?1)
                WHERE pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')""", row -> new Part(row.getString(1), row.getBoolean(2), row.getString(3), row.getString(4)), table);
        return grouped(parts, Part::index)
                .map(key -> new UniqueKey(
                        key.stream().map(Part::column).toList(),
                        key.get(0).primary(),
                        key.stream().collect(Collectors.toMap(Part::column, Part::collation, (first, again) -> first))))
                .toList();
    }

    private static <T> Stream<List<T>> grouped(List<T> parts, Function<T, String> by) {
        return parts.stream()
                .collect(Collectors.groupingBy(by, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream();
    }
}
