package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Reason;
import dev.longshore.protocol.SplitRule;
import dev.longshore.spi.Column;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.SourceTable;
import java.util.Optional;

/** Finds the column that a rule cuts a table by, and what rules out cutting in any database. */
public final class SplitColumn {
    private SplitColumn() {}

    /** The column that the rule names, or else the key's leading one. Refuses a name that the table lacks. */
    public static Optional<Column> of(SourceTable table, SplitRule rule) {
        return rule.column().isEmpty()
                ? table.base().primaryKey().stream().findFirst().map(key -> named(table, key))
                : Optional.of(named(table, rule.column()));
    }

    /** Why the table can't be cut into ranges of what {@link #of} found. */
    public static Optional<String> obstacle(SourceTable table, Optional<Column> column) {
        if (column.isEmpty()) {
            return Optional.of("it has no primary key and split.column names no column");
        }
        // Bounds are values of the column, and are stored outside the source.
        return table.selection()
                .maskOf(column.get().name())
                .map(mask ->
                        mask.field() + " hides " + column.get().name() + " and split.column names no other column");
    }

    /** Why the table can't be cut in any way, if its expressions or this doubt about its rows say so. */
    public static Optional<String> unrepeatable(SourceQuery query, Optional<String> doubt) {
        return query.computesAcrossRows()
                ? Optional.of("an expression uses a window function, which must see all rows")
                : doubt.map(cause -> "its rows depend on " + cause + " and could differ between readers");
    }

    static Column named(SourceTable table, String name) {
        return table.baseColumn(name, "split.column", why -> refused(table, name, why));
    }

    static LoadException refused(SourceTable table, String column, String why) {
        return new LoadException(
                Reason.SCHEMA_MISMATCH,
                "Table " + table.name() + " can't be split by column " + column + ": " + why + ".");
    }
}
