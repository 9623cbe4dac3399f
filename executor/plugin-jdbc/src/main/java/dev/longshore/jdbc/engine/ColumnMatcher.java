package dev.longshore.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.longshore.jdbc.values.Conversions;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.Column;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.TargetTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Matches a source's columns to a target's by name, and refuses a table that could not arrive whole. */
final class ColumnMatcher {
    private final Database database;
    private final TargetDialect dialect;
    /** The names that this session has seen, by their folded form. */
    private final Map<String, String> tableNames = new HashMap<>();

    ColumnMatcher(Database database, TargetDialect dialect) {
        this.database = database;
        this.dialect = dialect;
    }

    Layout layOut(TargetTable table) throws SQLException {
        if (OwnNames.isOwn(table.name())) {
            throw mismatch(
                    table, "names that begin " + OwnNames.PREFIX + " are Longshore's own; choose another with `as`");
        }
        if (table.shape().columns().isEmpty()) {
            throw mismatch(table, "it has no columns; leave it out");
        }
        requireShortEnough(table, table.name());
        String namesake = tableNames.computeIfAbsent(dialect.foldName(table.name()), folded -> table.name());
        if (!namesake.equals(table.name())) {
            throw mismatch(
                    table,
                    "the target takes it for the same table as " + namesake + "; give one another name with `as`");
        }
        Optional<List<TargetColumn>> existing = dialect.existingColumns(database, table.name());
        List<TargetColumn> columns = new ArrayList<>();
        if (existing.isPresent()) {
            columns = match(table, existing.get());
        } else {
            for (Column source : table.shape().columns()) {
                requireShortEnough(table, source.name());
                columns.add(newColumn(table, source));
            }
        }
        return new Layout(table, columns, existing.isPresent());
    }

    private List<TargetColumn> match(TargetTable table, List<TargetColumn> existing) throws SQLException {
        Map<String, TargetColumn> unmatched = new LinkedHashMap<>();
        existing.forEach(column -> unmatched.put(column.name(), column));
        Map<String, TargetColumn> exact = new HashMap<>(unmatched);
        table.shape().columns().forEach(source -> unmatched.remove(source.name()));

        List<TargetColumn> columns = new ArrayList<>();
        for (Column source : table.shape().columns()) {
            TargetColumn target = exact.get(source.name());
            if (target == null) {
                target = inOtherCase(table, source, unmatched.values());
                unmatched.remove(target.name());
            }
            columns.add(fit(table, source, target));
        }
        for (TargetColumn own : unmatched.values()) {
            if (!own.column().nullable() && own.filling() == TargetColumn.Filling.NONE) {
                throw mismatch(
                        table,
                        "the target's column " + own.name()
                                + " is NOT NULL and the source has no such column; give it a default");
            }
        }
        return columns;
    }

    private static TargetColumn inOtherCase(TargetTable table, Column source, Collection<TargetColumn> candidates) {
        List<TargetColumn> found = candidates.stream()
                .filter(column -> column.name().equalsIgnoreCase(source.name()))
                .toList();
        if (found.isEmpty()) {
            throw mismatch(table, "the target has no column " + source.name() + "; add it there");
        }
        if (found.size() > 1) {
            throw mismatch(
                    table,
                    "several of the target's columns differ from " + source.name()
                            + " only in letter case; rename one to match it");
        }
        return found.get(0);
    }

    private TargetColumn fit(TargetTable table, Column source, TargetColumn target) throws SQLException {
        if (target.filling() == TargetColumn.Filling.GENERATED) {
            // Staged as it comes and left there, so that the other columns can still pass through undecoded.
            TargetColumn staged = newColumn(table, source);
            return new TargetColumn(staged.column(), staged.stagingType(), TargetColumn.Filling.GENERATED);
        }
        if (!target.takesVerbatim(source)
                && !Conversions.possible(
                        source.type().kind(), target.column().type().kind())) {
            throw mismatch(
                    table,
                    "column " + source.name() + " is " + source.nativeType().declared() + ", which the target's "
                            + target.declaredType() + " can't take unchanged; change its type there");
        }
        return target;
    }

    private TargetColumn newColumn(TargetTable table, Column source) throws SQLException {
        return dialect.newColumn(database, source)
                .orElseThrow(
                        () -> mismatch(
                                table,
                                "column " + source.name() + " has the type "
                                        + source.nativeType().declared()
                                        + ", which the target lacks; create the type there, or load a view that casts the column"));
    }

    private void requireShortEnough(TargetTable table, String name) {
        if (name.getBytes(UTF_8).length > dialect.maxNameBytes()) {
            throw mismatch(
                    table,
                    "the name " + name + " is longer than the target's limit of " + dialect.maxNameBytes()
                            + " bytes; shorten it");
        }
    }

    private static LoadException mismatch(TargetTable table, String why) {
        return new LoadException(Reason.SCHEMA_MISMATCH, "Table " + table.name() + " can't be loaded: " + why + ".");
    }
}
