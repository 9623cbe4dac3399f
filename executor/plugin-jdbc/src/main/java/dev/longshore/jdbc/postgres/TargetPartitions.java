package dev.longshore.jdbc.postgres;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.Layout;
import dev.longshore.jdbc.engine.TargetDialect;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the leaf partitions that incoming rows belong in, by the constraints that the server derives from the bounds. */
final class TargetPartitions {
    /** @param constraint includes those of its ancestors */
    private record Leaf(long oid, String name, String constraint, boolean lockable) {}

    private final Database database;
    private final Layout layout;
    private final String table;

    TargetPartitions(Database database, Layout layout) {
        this.database = database;
        this.layout = layout;
        this.table = database.qualify(layout.name());
    }

    static boolean partitioned(Database database, String table) throws SQLException {
        return database.number(
                        "SELECT count(*) FROM pg_catalog.pg_partitioned_table WHERE partrelid = ?::regclass",
                        database.qualify(table))
                > 0;
    }

    void require() throws SQLException {
        if (!partitioned(database, layout.name())) {
            throw TargetDialect.notPartitioned(layout.name());
        }
        // The columns of a partition key, those in its expressions too, depend on their own table.
        for (String column : database.strings("""
                SELECT DISTINCT attname FROM pg_partition_tree(?::regclass) part
                JOIN pg_catalog.pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = part.relid
                  AND d.refclassid = d.classid AND d.refobjid = d.objid AND d.deptype = 'i'
                JOIN pg_catalog.pg_attribute ON attrelid = d.objid AND attnum = d.objsubid
                WHERE NOT part.isleaf""", table)) {
            if (!layout.loads(column)) {
                throw refused("it is partitioned by column " + column + ", which gets no values from the source");
            }
        }
        // A constraint's text leaves such a collation out, and would then take other rows than the partition does.
        if (database.number("""
                SELECT count(*) FROM pg_partition_tree(?::regclass) JOIN pg_catalog.pg_partitioned_table ON partrelid = relid
                WHERE partstrat = 'r' AND pg_get_partkeydef(relid) LIKE '% COLLATE %'""", table) > 0) {
            throw refused("its ranges have a collation of their own");
        }
    }

    private LoadException refused(String why) {
        return new LoadException(
                Reason.SCHEMA_MISMATCH,
                "ReplacePartitions can't tell which partitions of table " + layout.name() + " the rows belong in: "
                        + why + "; use mode Replace with replaceWhere.");
    }

    Optional<String> lockTouched(String incoming) throws SQLException {
        // No partition can be dropped or get other bounds from here on.
        database.execute("LOCK TABLE " + table + " IN ROW EXCLUSIVE MODE");
        List<Leaf> leaves = database.query(
                """
                SELECT relid::oid, relid::text, coalesce(pg_get_partition_constraintdef(relid), 'TRUE'),
                  relkind = 'r' AND has_table_privilege(c.oid, 'DELETE') AND has_schema_privilege(relnamespace, 'USAGE')
                FROM pg_partition_tree(?::regclass) JOIN pg_catalog.pg_class c ON c.oid = relid WHERE isleaf ORDER BY 1""", row -> new Leaf(row.getLong(1), row.getString(2), row.getString(3), row.getBoolean(4)), table);
        String rows =
                "(" + TargetSql.comparedAsIn(database, layout.name(), layout.loaded(), incoming) + ") longshore_new";
        // A row is tried against one leaf after another, so those that a sample touches go first.
        Set<Long> likely = touched(leaves, rows + " WHERE random() < 0.002");
        Set<Long> oids = touched(
                leaves.stream()
                        .sorted(Comparator.comparing(leaf -> !likely.contains(leaf.oid())))
                        .toList(),
                rows);
        List<Leaf> touched =
                leaves.stream().filter(leaf -> oids.contains(leaf.oid())).toList();
        if (touched.isEmpty()) {
            return Optional.empty();
        }
        String locked = touched.stream().allMatch(Leaf::lockable)
                ? touched.stream().map(Leaf::name).collect(Collectors.joining(", "))
                : table;
        database.execute("LOCK TABLE " + locked + " IN EXCLUSIVE MODE");
        // The constraints let the planner skip the other partitions.
        return Optional.of(touched.stream()
                        .map(leaf -> Long.toString(leaf.oid()))
                        .collect(Collectors.joining(",", "tableoid = ANY ('{", "}'::oid[])"))
                + touched.stream()
                        .map(leaf -> "(" + leaf.constraint() + ")")
                        .collect(Collectors.joining(" OR ", " AND (", ")")));
    }

    private Set<Long> touched(List<Leaf> leaves, String from) throws SQLException {
        String leafOfRow = leaves.stream()
                .map(leaf -> " WHEN " + leaf.constraint() + " THEN " + leaf.oid())
                .collect(Collectors.joining("", "CASE WHEN FALSE THEN 0", " ELSE 0 END"));
        Set<Long> oids = Set.copyOf(database.numbers("SELECT DISTINCT " + leafOfRow + " FROM " + from));
        if (oids.contains(0L)) {
            throw new LoadException(
                    Reason.CONSTRAINT_VIOLATED,
                    "An incoming row of table " + layout.name()
                            + " fits none of its partitions; create the partition, in preSql if you like.");
        }
        return oids;
    }
}
