package dev.longshore.jdbc.engine;

import java.util.List;

/**
 * A foreign key as the table that it refers to sees it.
 *
 * @param table the table that has the key
 * @param owners the names in the session's schema under which a job could load that table: its own, and those of the
 *     tables that it is a partition of
 * @param parentColumns the columns referred to, in the order of {@code columns}
 * @param actsOnUpdate whether changing those changes rows of {@code table}
 */
public record ForeignKey(
        String schema,
        String table,
        List<String> owners,
        List<String> columns,
        List<String> parentColumns,
        boolean actsOnUpdate) {
    public ForeignKey {
        owners = List.copyOf(owners);
        columns = List.copyOf(columns);
        parentColumns = List.copyOf(parentColumns);
    }
}
