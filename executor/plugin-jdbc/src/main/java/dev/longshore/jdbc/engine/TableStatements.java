package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Mode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The SQL that creates staging and moves its rows into place. A plan shows these same statements. */
final class TableStatements {
    private final Database database;
    private final TargetDialect dialect;

    TableStatements(Database database, TargetDialect dialect) {
        this.database = database;
        this.dialect = dialect;
    }

    String createStaging(String staging, Layout layout) {
        boolean keyed = !layout.exists() && dialect.creation() == TargetDialect.Creation.RENAME;
        return create(staging, layout, TargetColumn::stagingType, keyed) + dialect.stagingOptions();
    }

    /** The target itself. {@link #addKey} follows its rows. */
    String createTarget(Layout layout) {
        return create(
                layout.name(),
                layout,
                TargetColumn::declaredType,
                dialect.creation() != TargetDialect.Creation.KEY_THEN_RENAME);
    }

    List<String> createEmpty(Layout layout) {
        return Stream.concat(Stream.of(createTarget(layout)), addKey(layout).stream())
                .toList();
    }

    private String create(String table, Layout layout, Function<TargetColumn, String> type, boolean keyed) {
        List<String> parts = new ArrayList<>();
        for (int i = 0; i < layout.columns().size(); i++) {
            TargetColumn column = layout.columns().get(i);
            parts.add(database.quote(column.name()) + " " + type.apply(column)
                    + (column.column().nullable() ? "" : " " + dialect.notNull(layout, i)));
        }
        if (keyed) {
            parts.addAll(keys(layout));
        }
        return "CREATE TABLE " + database.qualify(table) + " (" + String.join(", ", parts) + ")";
    }

    /** The source's primary key, and the one that later upserts will need. */
    private List<String> keys(Layout layout) {
        List<String> keys = new ArrayList<>();
        List<String> primary = layout.sourceKey();
        if (!primary.isEmpty()) {
            keys.add("PRIMARY KEY (" + database.quoteAll(primary.stream()) + ")");
        }
        List<String> merged = layout.table().mode() == Mode.UPSERT ? MergeKeys.ofNewTable(layout) : primary;
        if (!Set.copyOf(merged).equals(Set.copyOf(primary))) {
            keys.add("UNIQUE (" + database.quoteAll(merged.stream()) + ")");
        }
        return keys;
    }

    List<String> addKey(Layout layout) {
        return keys(layout).stream()
                .filter(key -> dialect.creation() == TargetDialect.Creation.KEY_THEN_RENAME)
                .map(key -> "ALTER TABLE " + database.qualify(layout.name()) + " ADD " + key)
                .toList();
    }

    /** The key comes after the rename, which nobody sees yet, so that the server gives it its usual name. */
    List<String> renameIntoPlace(String staging, Layout layout) {
        List<String> statements = new ArrayList<>(dialect.settleStaging(database, staging, layout));
        statements.add("ALTER TABLE " + database.qualify(staging) + " RENAME TO " + database.quote(layout.name()));
        statements.addAll(addKey(layout));
        return statements;
    }

    String deleteRows(Layout layout, String condition) {
        return "DELETE FROM " + database.qualify(layout.name())
                + (condition.equals(TableChange.EVERY_ROW) ? "" : " WHERE " + condition);
    }

    /** A query for these columns of the staged rows, in the target's types. */
    String incoming(String staging, Layout layout, List<String> columns) {
        return incoming(staging, layout, columns, Set.of());
    }

    private String incoming(String staging, Layout layout, List<String> columns, Set<String> withheld) {
        Map<String, String> values = new HashMap<>();
        for (TargetColumn column : layout.columns()) {
            String name = database.quote(column.name());
            boolean isNull = withheld.contains(column.name());
            values.put(
                    column.name(),
                    isNull || column.needsCast()
                            ? "CAST(" + (isNull ? "NULL" : name) + " AS " + column.declaredType() + ") AS " + name
                            : name);
        }
        return columns.stream()
                .map(values::get)
                .collect(Collectors.joining(", ", "SELECT ", " FROM " + database.qualify(staging)));
    }

    /** @param withheld columns that get NULL in place of their values */
    String insertRows(String staging, Layout layout, Set<String> withheld) {
        return dialect.insertInto(database.qualify(layout.name()), database.quoteAll(layout.loaded().stream())) + " "
                + incoming(staging, layout, layout.loaded(), withheld);
    }

    /** A row that is there keeps its key, whatever {@code updated} holds. */
    String upsertRows(
            String staging,
            Layout layout,
            List<String> key,
            List<String> updated,
            List<String> reset,
            Set<String> withheld) {
        return dialect.upsert(new Upsert(
                database.qualify(layout.name()),
                quoted(layout.loaded()),
                incoming(staging, layout, layout.loaded(), withheld),
                quoted(key),
                quoted(updated.stream().filter(column -> !key.contains(column)).toList()),
                quoted(reset)));
    }

    private List<String> quoted(List<String> names) {
        return names.stream().map(database::quote).toList();
    }

    String drop(String table) {
        return "DROP TABLE IF EXISTS " + database.qualify(table);
    }

    /** Leaves out the checks, and what foreign keys or the rows themselves will decide. */
    List<String> explain(String staging, Layout layout) throws SQLException {
        UserStatements user = new UserStatements(database, dialect);
        List<UserStatements.Statement> before = user.before(List.of(layout.table()));
        List<String> statements = new ArrayList<>(List.of(createStaging(staging, layout)));
        if (!layout.exists() && before.isEmpty() && dialect.creation() != TargetDialect.Creation.CREATE_THEN_FILL) {
            statements.addAll(renameIntoPlace(staging, layout));
        } else {
            if (!layout.exists()) {
                statements.addAll(createEmpty(layout));
            }
            before.forEach(statement -> statements.add(statement.sql().text()));
            statements.addAll(explainChange(staging, layout, user));
            statements.add(drop(staging));
        }
        user.after(List.of(layout.table()))
                .forEach(statement -> statements.add(statement.sql().text()));
        return statements;
    }

    private List<String> explainChange(String staging, Layout layout, UserStatements user) throws SQLException {
        String insert = insertRows(staging, layout, Set.of());
        return switch (layout.table().mode()) {
            case CREATE, APPEND -> List.of(insert);
            case REPLACE ->
                List.of(deleteRows(layout, user.replaceWhere(layout.table()).orElse(TableChange.EVERY_ROW)), insert);
            case REPLACE_PARTITIONS ->
                layout.exists()
                        ? List.of(
                                deleteRows(layout, "/* the row is in a partition that staged rows belong in */"),
                                insert)
                        : List.of(insert);
            case UPSERT -> {
                List<String> updated = new ArrayList<>(layout.loaded());
                updated.removeAll(layout.exists() ? dialect.fixedColumns(database, layout.name()) : List.of());
                List<String> key =
                        new MergeKeys(database, dialect).choose(layout).columns();
                yield List.of(upsertRows(staging, layout, key, updated, List.of(), Set.of()));
            }
        };
    }
}
