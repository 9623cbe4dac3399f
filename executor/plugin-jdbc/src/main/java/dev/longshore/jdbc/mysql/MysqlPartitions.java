package dev.longshore.jdbc.mysql;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.TargetDialect;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A table's RANGE or LIST partitions, and those of them that incoming rows belong in. */
record MysqlPartitions(String table, List<Partition> partitions) {
    private static final Pattern NULL_IN_LIST = Pattern.compile("(^|,)NULL(,|$)");

    record Partition(String method, String expression, String bound, boolean divided) {}

    static MysqlPartitions of(Database database, String table) throws SQLException {
        return new MysqlPartitions(
                table,
                database.query(
                        """
                SELECT PARTITION_METHOD, COALESCE(PARTITION_EXPRESSION, ''), COALESCE(PARTITION_DESCRIPTION, ''), SUBPARTITION_NAME IS NOT NULL
                FROM information_schema.PARTITIONS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND PARTITION_NAME IS NOT NULL
                ORDER BY PARTITION_ORDINAL_POSITION""",
                        row -> new Partition(
                                row.getString(1),
                                row.getString(1).endsWith("COLUMNS") ? backquoted(row.getString(2)) : row.getString(2),
                                row.getString(3),
                                row.getBoolean(4)),
                        database.schema(),
                        table));
    }

    /** MySQL keeps a list of columns in the quotes of the session that wrote it, and ours reads double quotes as text. */
    private static String backquoted(String columns) {
        return columns.startsWith("\"") ? columns.replace("`", "``").replace('"', '`') : columns;
    }

    boolean exist() {
        return !partitions.isEmpty();
    }

    void require() {
        if (!exist()) {
            throw TargetDialect.notPartitioned(table);
        }
        Partition first = partitions.get(0);
        if (first.divided()
                || !first.method().matches("(RANGE|LIST)( COLUMNS)?")
                || (first.method().endsWith("COLUMNS") && first.expression().contains(","))) {
            throw new LoadException(
                    Reason.SCHEMA_MISMATCH,
                    "ReplacePartitions can't tell which partitions of table " + table
                            + " the rows belong in, which takes RANGE or LIST on one value and no subpartitions; use mode Replace with replaceWhere.");
        }
    }

    /** The condition on the table's rows in the partitions that the query's rows belong in; empty if there are none. */
    Optional<String> touchedBy(Database database, String incoming) throws SQLException {
        require();
        List<Long> touched =
                database.numbers("SELECT DISTINCT " + position() + " FROM (" + incoming + ") longshore_new");
        if (touched.contains(-1L)) {
            throw new LoadException(
                    Reason.CONSTRAINT_VIOLATED,
                    "An incoming row of table " + table
                            + " fits none of its partitions; add the partition before the job.");
        }
        return touched.isEmpty()
                ? Optional.empty()
                : Optional.of(touched.stream()
                        .map(String::valueOf)
                        .collect(Collectors.joining(", ", position() + " IN (", ")")));
    }

    /** SQL for the number of a row's partition, or -1. */
    private String position() {
        String value = "(" + partitions.get(0).expression() + ")";
        StringBuilder cases = new StringBuilder("CASE WHEN FALSE THEN -1");
        int otherwise = -1;
        for (int i = 0; i < partitions.size(); i++) {
            String bound = partitions.get(i).bound();
            if (bound.equals("MAXVALUE") || bound.equals("DEFAULT")) {
                otherwise = i;
                continue;
            }
            boolean range = partitions.get(i).method().startsWith("RANGE");
            cases.append(" WHEN ").append(value).append(range ? " < " + bound : " IN (" + bound + ")");
            if (range ? i == 0 : NULL_IN_LIST.matcher(bound).find()) {
                cases.append(" OR ").append(value).append(" IS NULL");
            }
            cases.append(" THEN ").append(i);
        }
        return cases + " ELSE " + otherwise + " END";
    }
}
