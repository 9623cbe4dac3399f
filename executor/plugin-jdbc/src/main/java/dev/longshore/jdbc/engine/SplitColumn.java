package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Reason;
import dev.longshore.protocol.SplitRule;
import dev.longshore.spi.Column;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.SourceTable;
import java.util.List;
import java.util.Optional;

/** Finds the column that a rule cuts a table by. */
public final class SplitColumn {
    private SplitColumn() {}

    /** The column that the rule names, or else the key's leading one. Refuses a name that the table lacks. */
    public static Optional<Column> of(SourceTable table, SplitRule rule) {
        return rule.column().isEmpty()
                ? table.shape().primaryKey().stream().findFirst().map(key -> named(table, key))
                : Optional.of(named(table, rule.column()));
    }

    /** Spelt exactly so, or else the one column that differs only in letter case. */
    static Column named(SourceTable table, String name) {
        List<Column> alike = table.shape().columns().stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .toList();
        return alike.stream()
                .filter(column -> alike.size() == 1 || column.name().equals(name))
                .findFirst()
                .orElseThrow(
                        () -> refused(
                                table,
                                name,
                                alike.isEmpty()
                                        ? "it has no such column; correct split.column"
                                        : "several of its columns differ from that only in letter case; spell split.column as one of them"));
    }

    static LoadException refused(SourceTable table, String column, String why) {
        return new LoadException(
                Reason.SCHEMA_MISMATCH,
                "Table " + table.name() + " can't be split by column " + column + ": " + why + ".");
    }
}
