package dev.longshore.jdbc.mysql;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.ForeignKey;
import dev.longshore.jdbc.engine.UniqueKey;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Reads a target table's keys from the catalog. */
final class MysqlKeys {
    private MysqlKeys() {}

    /** The catalog shows only the tables on which the account has some privilege. */
    static List<ForeignKey> referrers(Database database, String table, UnaryOperator<String> fold) throws SQLException {
        record Name(String schema, String table, String constraint) {}
        record Part(Name key, String parent, String column, String parentColumn) {}
        Map<Name, List<Part>> keys = database
                .query(
                        """
                SELECT TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, REFERENCED_TABLE_NAME, COLUMN_NAME, REFERENCED_COLUMN_NAME
                FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_SCHEMA = ? AND REFERENCED_TABLE_NAME = ?
                  AND TABLE_SCHEMA NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')
                ORDER BY ORDINAL_POSITION""",
                        row -> new Part(
                                new Name(row.getString(1), row.getString(2), row.getString(3)),
                                row.getString(4),
                                row.getString(5),
                                row.getString(6)),
                        database.schema(),
                        table)
                .stream()
                .filter(part -> fold.apply(part.parent()).equals(fold.apply(table)))
                .collect(Collectors.groupingBy(Part::key, LinkedHashMap::new, Collectors.toList()));
        List<ForeignKey> referrers = new ArrayList<>();
        for (Map.Entry<Name, List<Part>> found : keys.entrySet()) {
            Name key = found.getKey();
            boolean acts = database.number("""
                    SELECT COUNT(*) FROM information_schema.REFERENTIAL_CONSTRAINTS
                    WHERE CONSTRAINT_SCHEMA = ? AND TABLE_NAME = ? AND CONSTRAINT_NAME = ? AND UPDATE_RULE IN ('NO ACTION', 'RESTRICT')""", key.schema(), key.table(), key.constraint()) == 0;
            referrers.add(new ForeignKey(
                    key.schema(),
                    key.table(),
                    key.schema().equals(database.schema()) ? List.of(key.table()) : List.of(),
                    found.getValue().stream().map(Part::column).toList(),
                    found.getValue().stream().map(Part::parentColumn).toList(),
                    acts));
        }
        return referrers;
    }

    /** A key on a prefix counts: rows that it tells apart differ in the whole column too. */
    static List<UniqueKey> unique(Database database, String table) throws SQLException {
        record Part(String index, String column) {}
        return database
                .query("""
                SELECT INDEX_NAME, COALESCE(COLUMN_NAME, '') FROM information_schema.STATISTICS
                WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND NON_UNIQUE = 0 ORDER BY SEQ_IN_INDEX""", row -> new Part(row.getString(1), row.getString(2)), database.schema(), table)
                .stream()
                .collect(Collectors.groupingBy(
                        Part::index, TreeMap::new, Collectors.mapping(Part::column, Collectors.toList())))
                .entrySet()
                .stream()
                // A part without a column is an expression.
                .filter(index -> !index.getValue().contains(""))
                .map(index -> new UniqueKey(index.getValue(), index.getKey().equals("PRIMARY"), Map.of()))
                .toList();
    }
}
