package dev.longshore.jdbc.engine;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The statements that a plan shows. It leaves out the checks, and what foreign keys or the rows themselves will decide. */
final class Explanation {
    private final Database database;
    private final TargetDialect dialect;
    private final TableStatements statements;
    private final UserStatements user;

    Explanation(Database database, TargetDialect dialect) {
        this.database = database;
        this.dialect = dialect;
        this.statements = new TableStatements(database, dialect);
        this.user = new UserStatements(database, dialect);
    }

    /** @param layout of the rows that reach the table, which a transform makes from those of {@code staged} */
    List<String> of(String staging, Layout staged, Layout layout) throws SQLException {
        List<UserStatements.Statement> before = user.before(List.of(layout.table()));
        List<String> lines = new ArrayList<>(statements.createStaging(staging, staged));
        String rows = staging;
        if (staged.transforms()) {
            lines.add(new Transform(database, dialect, staged).statement(staging));
            rows = OwnNames.Beside.TRANSFORMED.of(staging);
        }
        boolean renamed = statements.renamable(layout) && before.isEmpty();
        if (renamed) {
            lines.addAll(statements.renameIntoPlace(staging, layout));
        } else {
            lines.addAll(layout.exists() ? statements.addColumns(layout) : statements.createEmpty(layout));
            before.forEach(statement -> lines.add(statement.sql().text()));
            lines.addAll(change(rows, layout));
        }
        if (!layout.exists() && !new Partitions(database, dialect).physical(layout)) {
            lines.addAll(dialect.furnish(database, layout.name(), layout));
        }
        user.after(List.of(layout.table()))
                .forEach(statement -> lines.add(statement.sql().text()));
        if (!renamed) {
            lines.addAll(statements.dropStaging(staging, staged));
        }
        return lines;
    }

    private List<String> change(String rows, Layout layout) throws SQLException {
        String from = database.qualify(rows);
        String insert = statements.insertRows(from, layout, Set.of());
        return switch (layout.table().mode()) {
            case CREATE, APPEND ->
                layout.table()
                        .extras()
                        .increment()
                        .filter(increment -> layout.exists())
                        .map(increment ->
                                List.of(new Watermarks(database, dialect).dropRepeats(rows, layout, increment), insert))
                        .orElse(List.of(insert));
            case REPLACE ->
                List.of(
                        statements.deleteRows(
                                layout, user.replaceWhere(layout.table()).orElse(TableChange.EVERY_ROW)),
                        insert);
            case REPLACE_PARTITIONS ->
                layout.exists()
                        ? List.of(
                                statements.deleteRows(
                                        layout, "/* the row is in a partition that staged rows belong in */"),
                                insert)
                        : List.of(insert);
            case UPSERT -> {
                List<String> updated = new ArrayList<>(layout.loaded());
                updated.removeAll(layout.exists() ? dialect.fixedColumns(database, layout.name()) : List.of());
                yield statements.upsertRows(
                        from,
                        layout,
                        new MergeKeys(database, dialect).choose(layout).columns(),
                        updated,
                        List.of(),
                        Set.of());
            }
        };
    }
}
