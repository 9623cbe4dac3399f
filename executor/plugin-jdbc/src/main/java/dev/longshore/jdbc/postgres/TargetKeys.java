package dev.longshore.jdbc.postgres;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.ForeignKey;
import dev.longshore.jdbc.engine.UniqueKey;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Reads a target table's keys from the catalog. */
final class TargetKeys {
    private TargetKeys() {}

    /** Of the copies that partitions at either end have of a key, only the topmost that concerns the table. */
    static List<ForeignKey> referrers(Database database, String table) throws SQLException {
        // Through pg_depend, since pg_constraint has no index on the referenced table.
        return database.query(
                """
                WITH found AS (
                  SELECT k.oid, conparentid, conrelid, conkey, confrelid, confkey, confupdtype
                  FROM pg_catalog.pg_constraint k WHERE contype = 'f' AND k.oid = ANY (ARRAY(
                    SELECT d.objid FROM (SELECT ?::regclass UNION SELECT relid FROM pg_partition_tree(?::regclass)) part(oid)
                    JOIN pg_catalog.pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = part.oid
                      AND d.classid = 'pg_constraint'::regclass
                    WHERE (SELECT confrelid FROM pg_catalog.pg_constraint WHERE oid = d.objid) = part.oid)))
                SELECT n.nspname, c.relname,
                  ARRAY(SELECT o.relname::text FROM pg_catalog.pg_class o
                    WHERE o.oid = ANY (c.oid || ARRAY(SELECT relid::oid FROM pg_partition_ancestors(c.oid)))
                      AND o.relnamespace = (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = ?)),
                  %s, %s, confupdtype NOT IN ('a', 'r')
                FROM found k JOIN pg_catalog.pg_class c ON c.oid = k.conrelid
                JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                WHERE conparentid NOT IN (SELECT oid FROM found) ORDER BY k.oid""".formatted(names("conrelid", "conkey"), names("confrelid", "confkey")),
                row -> new ForeignKey(
                        row.getString(1),
                        row.getString(2),
                        list(row, 3),
                        list(row, 4),
                        list(row, 5),
                        row.getBoolean(6)),
                database.qualify(table),
                database.qualify(table),
                database.schema());
    }

    /** Those that ON CONFLICT can use. */
    static List<UniqueKey> unique(Database database, String table) throws SQLException {
        return database.query(
                """
                SELECT %s, indisprimary FROM pg_catalog.pg_index
                WHERE indrelid = ?::regclass AND indisunique AND indimmediate AND indisvalid
                  AND indpred IS NULL AND indexprs IS NULL ORDER BY indexrelid""".formatted(names("indrelid", "(indkey::int2[])[0:indnkeyatts - 1]")),
                row -> new UniqueKey(list(row, 1), row.getBoolean(2), Map.of()),
                database.qualify(table));
    }

    private static String names(String relation, String numbers) {
        return "ARRAY(SELECT attname::text FROM unnest(" + numbers + ") WITH ORDINALITY u(number, place)"
                + " JOIN pg_catalog.pg_attribute ON attrelid = " + relation + " AND attnum = number ORDER BY place)";
    }

    private static List<String> list(ResultSet row, int index) throws SQLException {
        return List.of((String[]) row.getArray(index).getArray());
    }
}
