package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.Increment;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.TargetTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The part of a publishing transaction that makes staged rows the target's. The caller holds the targets' locks. */
final class RowMover {
    /**
     * A table's incoming rows, and how they fit the target as the target is now.
     *
     * @param rows the table that holds them: staging, or the transform's result
     * @param created whether the target table is made for this publication; by a rename, if it doesn't exist yet
     */
    record Move(String staging, String rows, Layout layout, boolean created) {}

    private final Database database;
    private final TargetDialect dialect;
    private final ColumnMatcher matcher;
    private final TableStatements statements;
    private final UserStatements userStatements;
    private final MergeKeys keys;
    private final Partitions partitions;
    private final Watermarks watermarks;

    RowMover(Database database, TargetDialect dialect, ColumnMatcher matcher) {
        this.database = database;
        this.dialect = dialect;
        this.matcher = matcher;
        this.statements = new TableStatements(database, dialect);
        this.userStatements = new UserStatements(database, dialect);
        this.keys = new MergeKeys(database, dialect);
        this.partitions = new Partitions(database, dialect);
        this.watermarks = new Watermarks(database, dialect);
    }

    /** What a transform will give is judged once it has. */
    void requireFitToStage(Layout staged) throws SQLException {
        if (!staged.transforms()) {
            requireFitForMode(staged);
        }
    }

    /** Refuses a table that its mode can't load, as the target is now. */
    void requireFitForMode(Layout layout) throws SQLException {
        Mode mode = layout.table().mode();
        partitions.require(layout);
        if (mode == Mode.UPSERT) {
            keys.choose(layout);
        } else if (mode == Mode.APPEND) {
            layout.table().extras().increment().ifPresent(increment -> Watermarks.identifying(layout, increment));
        } else if (mode == Mode.CREATE && layout.exists() && database.hasRows(database.qualify(layout.name()))) {
            throw new LoadException(
                    Reason.TARGET_NOT_EMPTY,
                    "The target's table " + layout.name()
                            + " already holds rows; choose mode Append, Replace or Upsert, or another name.");
        }
    }

    /** @param unit all the tables that the transaction publishes, of which some may be in place already */
    void move(List<TargetTable> unit, List<Move> prepared) throws SQLException {
        for (Move move : prepared) {
            watermarks.advance(move.layout().table());
        }
        List<UserStatements.Statement> before = userStatements.before(unit);
        List<UserStatements.Statement> after = userStatements.after(unit);
        List<Move> moves = before.isEmpty() ? prepared : runBefore(before, prepared);
        if (unit.stream().anyMatch(table -> !table.write().replaceWhere().isEmpty())) {
            dialect.inSchema(database, () -> moveRows(moves));
        } else {
            moveRows(moves);
        }
        userStatements.run(after);
        if (!before.isEmpty() || !after.isEmpty()) {
            database.execute(dialect.dropTemporaries(database));
        }
    }

    /** The statements find every table there, as on any later run, and may alter it. */
    private List<Move> runBefore(List<UserStatements.Statement> before, List<Move> prepared) throws SQLException {
        userStatements.run(before);
        List<Move> moves = new ArrayList<>();
        for (Move move : prepared) {
            Layout layout = matcher.layOut(move.layout().table());
            if (!layout.exists() || !move.layout().stagesLike(layout)) {
                throw new LoadException(
                        Reason.SCHEMA_MISMATCH,
                        "preSql dropped table " + layout.name()
                                + " or changed a column that is loaded; do that before the job.");
            }
            moves.add(new Move(move.staging(), move.rows(), layout, move.created()));
        }
        return moves;
    }

    private void moveRows(List<Move> moves) throws SQLException {
        List<Move> existing = new ArrayList<>();
        for (Move move : moves) {
            if (move.layout().exists()) {
                existing.add(move);
            } else {
                keys.requireDistinctInNewTable(move);
                database.execute(statements.renameIntoPlace(move.staging(), move.layout()));
            }
        }
        if (!existing.isEmpty()) {
            changeExisting(existing);
        }
        for (Move move : moves) {
            requireAllMeetReplaceWhere(move);
        }
        if (dialect.creation().transactional()) {
            // Last, since a sequence doesn't roll back.
            for (Move move : moves) {
                if (!move.created()) {
                    dialect.advanceSequences(database, move.rows(), move.layout());
                } else if (!partitions.physical(move.layout())) {
                    Furnishing.run(database, dialect, move.layout().name(), move.layout());
                }
            }
        }
    }

    private void changeExisting(List<Move> moves) throws SQLException {
        // Readers go on seeing the old rows. Writers wait, or their rows would outlive the delete or be reached by it.
        dialect.keepWritersOut(
                database,
                moves.stream()
                        .map(Move::layout)
                        .filter(layout -> layout.table().mode() == Mode.REPLACE)
                        .map(Layout::name)
                        .toList());
        List<TableChange> changes = new ArrayList<>();
        for (Move move : moves) {
            Layout layout = move.layout();
            Optional<Increment> increment = layout.table().extras().increment();
            if (increment.isPresent() && layout.table().mode() == Mode.APPEND && !move.created()) {
                database.execute(watermarks.dropRepeats(move.rows(), layout, increment.get()));
            }
            partitions.addMissing(move);
            Optional<String> replaced = replaced(move);
            if (replaced.filter(TableChange.EVERY_ROW::equals).isPresent()) {
                watermarks.forget(layout.name());
            }
            TableChange change =
                    new TableChange(database, dialect, move, replaced, dialect.referrers(database, layout.name()));
            if (layout.table().mode() == Mode.UPSERT) {
                change.mergeBy(keys.choose(layout));
            }
            changes.add(change);
        }
        new UnitChange(database, dialect, changes).apply();
    }

    private Optional<String> replaced(Move move) throws SQLException {
        Layout layout = move.layout();
        return switch (layout.table().mode()) {
            case CREATE, APPEND, UPSERT -> Optional.empty();
            case REPLACE ->
                Optional.of(userStatements.replaceWhere(layout.table()).orElse(TableChange.EVERY_ROW));
            case REPLACE_PARTITIONS -> move.created() ? Optional.empty() : partitions.lockTouched(move);
        };
    }

    /**
     * Only incoming rows can meet the condition by now, so counting them in the target takes its defaults, generated
     * columns, collations and triggers into account.
     */
    private void requireAllMeetReplaceWhere(Move move) {
        String table = move.layout().name();
        userStatements
                .replaceWhere(move.layout().table())
                .ifPresent(condition -> database.run("applying replaceWhere to table " + table, () -> {
                    long incoming =
                            database.count(database.qualify(move.layout().exists() ? move.rows() : table));
                    long meeting = database.count(database.qualify(table) + " WHERE " + condition);
                    if (meeting < incoming) {
                        throw outsideReplaceWhere(
                                table, "(" + (incoming - meeting) + " of " + incoming + ") doesn't meet");
                    }
                }));
    }

    static LoadException outsideReplaceWhere(String table, String how) {
        return new LoadException(
                Reason.CONSTRAINT_VIOLATED,
                "An incoming row of table " + table + " " + how
                        + " replaceWhere, so no later run would replace it; load only rows that meet it, or widen it.");
    }
}
