package dev.longshore.protocol;

import java.util.List;
import java.util.Optional;

/**
 * Which of a table's rows and columns are read. The SQL is the source's.
 *
 * @param query stands in for a table; or empty
 * @param columns empty for all
 */
public record ReadRule(String query, String where, List<ColumnRule> columns, Optional<Incremental> incremental) {
    public static final ReadRule ALL = new ReadRule("", "", List.of(), Optional.empty());

    /** @param lookback as written; empty for the column type's default */
    public record Incremental(String column, String lookback) {}

    public ReadRule {
        columns = List.copyOf(columns);
    }
}
