package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The part of a publishing transaction that makes staged rows the target's. The caller holds the targets' locks. */
final class RowMover {
    /** A staging table, and how it fits the target as the target is now. */
    record Move(String staging, Layout layout) {}

    private final Database database;
    private final TargetDialect dialect;
    private final TableStatements statements;

    RowMover(Database database, TargetDialect dialect) {
        this.database = database;
        this.dialect = dialect;
        this.statements = new TableStatements(database, dialect);
    }

    void requireEmptyForCreate(Layout layout) throws SQLException {
        if (layout.exists()
                && layout.table().mode() == Mode.CREATE
                && database.hasRows(database.qualify(layout.name()))) {
            throw new LoadException(
                    Reason.TARGET_NOT_EMPTY,
                    "The target's table " + layout.name()
                            + " already holds rows; choose mode Append or Replace, or another name.");
        }
    }

    void move(List<Move> moves) throws SQLException {
        Map<String, Move> existing = new LinkedHashMap<>();
        for (Move move : moves) {
            if (move.layout().exists()) {
                existing.put(dialect.foldName(move.layout().name()), move);
            } else {
                database.execute(statements.renameIntoPlace(move.staging(), move.layout()));
            }
        }
        if (!existing.isEmpty()) {
            changeExisting(existing);
        }
    }

    private void changeExisting(Map<String, Move> moves) throws SQLException {
        database.execute(dialect.beforeChanging(
                database, moves.values().stream().map(Move::layout).toList()));
        List<Move> referrersFirst = new ArrayList<>();
        Set<String> visited = new HashSet<>();
        for (Move move : moves.values()) {
            requireEmptyForCreate(move.layout());
            visit(move, moves, visited, referrersFirst);
        }
        List<String> changes = new ArrayList<>();
        for (Move move : referrersFirst) {
            if (move.layout().replaces()) {
                changes.add(statements.deleteRows(move.layout()));
            }
        }
        for (int i = referrersFirst.size() - 1; i >= 0; i--) {
            changes.add(statements.insertRows(
                    referrersFirst.get(i).staging(), referrersFirst.get(i).layout()));
        }
        database.execute(changes);
        if (dialect.creation() != TargetDialect.Creation.CREATE_THEN_FILL) {
            for (Move move : referrersFirst) {
                dialect.advanceSequences(database, move.staging(), move.layout());
                database.execute(statements.drop(move.staging()));
            }
        }
    }

    /** Adds the table to the order after the tables that refer to it, and refuses a delete that would cascade. */
    private void visit(Move move, Map<String, Move> moves, Set<String> visited, List<Move> order) throws SQLException {
        Layout layout = move.layout();
        if (!visited.add(layout.name())) {
            return;
        }
        if (moves.size() > 1 || layout.replaces()) {
            for (TargetDialect.Referrer referrer : dialect.referrers(database, layout.name())) {
                Move other = referrer.schema().equals(database.schema())
                        ? moves.get(dialect.foldName(referrer.table()))
                        : null;
                if (layout.replaces()
                        && referrer.cascades()
                        && (other == null || !other.layout().replaces())) {
                    refuseCascade(layout, referrer);
                }
                if (other != null) {
                    visit(other, moves, visited, order);
                }
            }
        }
        order.add(move);
    }

    private void refuseCascade(Layout layout, TargetDialect.Referrer referrer) throws SQLException {
        if (database.hasRows(database.quote(referrer.schema()) + "." + database.quote(referrer.table()))) {
            throw new LoadException(
                    Reason.CONSTRAINT_VIOLATED,
                    "Replacing the target's table " + layout.name() + " would change rows of " + referrer.table()
                            + " through a foreign key; replace both in one job, or drop the key's ON DELETE action.");
        }
    }
}
