package dev.longshore.protocol;

import java.util.List;

/**
 * What a table's publishing transaction does, beyond its {@link Mode}. The SQL is the target's.
 *
 * @param keys the columns that an upsert merges by; empty for the primary key
 * @param replaceWhere the condition on the rows that a replace swaps; empty for all of them
 */
public record WriteRule(List<String> keys, String replaceWhere, List<String> preSql, List<String> postSql) {
    public static final WriteRule PLAIN = new WriteRule(List.of(), "", List.of(), List.of());

    public WriteRule {
        keys = List.copyOf(keys);
        preSql = List.copyOf(preSql);
        postSql = List.copyOf(postSql);
    }
}
