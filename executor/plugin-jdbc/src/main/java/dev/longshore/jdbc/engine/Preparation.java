package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Mode;
import java.sql.SQLException;
import java.util.List;

/**
 * The DDL between staging and moving rows: the transform, new columns, and a table that a rename can't make. Where DDL
 * commits by itself, it comes before the publishing transaction's first change.
 */
final class Preparation {
    private final Database database;
    private final TargetDialect dialect;
    private final ColumnMatcher matcher;
    private final TableStatements statements;
    private final RowMover mover;

    Preparation(Database database, TargetDialect dialect, ColumnMatcher matcher, RowMover mover) {
        this.database = database;
        this.dialect = dialect;
        this.matcher = matcher;
        this.statements = new TableStatements(database, dialect);
        this.mover = mover;
    }

    /**
     * @param staged as the target is now
     * @param mayRename whether the unit allows for staging to become a missing table
     * @param beforeCreating records the intent
     */
    RowMover.Move ready(
            String staging, Layout staged, boolean mayRename, boolean createdEarlier, Database.Action beforeCreating)
            throws SQLException {
        String rows = staging;
        Layout layout = staged;
        if (staged.transforms()) {
            Transform transform = new Transform(database, dialect, staged);
            rows = OwnNames.Beside.TRANSFORMED.of(staging);
            layout = matcher.layOut(transform.run(staging));
            transform.requireExact(rows, layout);
        }
        // Create goes by what the table holds, whoever made it.
        if (!createdEarlier || layout.table().mode() == Mode.CREATE) {
            mover.requireFitForMode(layout);
        }
        if (mayRename && statements.renamable(layout)) {
            return new RowMover.Move(staging, rows, layout, true);
        }
        boolean creating = !layout.exists();
        if (creating) {
            beforeCreating.run();
        }
        List<String> changes = creating ? statements.createEmpty(layout) : statements.addColumns(layout);
        if (!changes.isEmpty()) {
            database.execute(changes);
            settle(database, dialect);
            layout = matcher.layOut(layout.table());
        }
        if (!dialect.creation().transactional()) {
            if (creating) {
                Furnishing.run(database, dialect, layout.name(), layout);
            }
            dialect.advanceSequences(database, rows, layout);
        }
        return new RowMover.Move(staging, rows, layout, creating || createdEarlier);
    }

    /** Commits, where DDL would or where its tables can't be used until it has. */
    static void settle(Database database, TargetDialect dialect) throws SQLException {
        if (!dialect.creation().transactional()) {
            database.connection().commit();
        }
    }
}
