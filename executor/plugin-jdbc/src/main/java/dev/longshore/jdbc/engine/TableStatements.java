package dev.longshore.jdbc.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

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
        return create(staging, layout, keyed) + dialect.stagingOptions();
    }

    /** The target itself, for a layout that needs no cast. {@link #addKey} follows its rows. */
    String createTarget(Layout layout) {
        return create(layout.name(), layout, dialect.creation() != TargetDialect.Creation.KEY_THEN_RENAME);
    }

    private String create(String table, Layout layout, boolean keyed) {
        List<String> parts = new ArrayList<>();
        for (int i = 0; i < layout.columns().size(); i++) {
            TargetColumn column = layout.columns().get(i);
            parts.add(database.quote(column.name()) + " " + column.stagingType()
                    + (column.column().nullable() ? "" : " " + dialect.notNull(layout, i)));
        }
        if (keyed) {
            key(layout).ifPresent(parts::add);
        }
        return "CREATE TABLE " + database.qualify(table) + " (" + String.join(", ", parts) + ")";
    }

    private Optional<String> key(Layout layout) {
        List<String> key = layout.table().shape().primaryKey();
        return key.isEmpty() ? Optional.empty() : Optional.of("PRIMARY KEY (" + database.quoteAll(key.stream()) + ")");
    }

    List<String> addKey(Layout layout) {
        return key(layout).filter(key -> dialect.creation() == TargetDialect.Creation.KEY_THEN_RENAME).stream()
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

    String deleteRows(Layout layout) {
        return "DELETE FROM " + database.qualify(layout.name());
    }

    String insertRows(String staging, Layout layout) {
        List<TargetColumn> moved = layout.columns().stream()
                .filter(column -> column.filling() != TargetColumn.Filling.GENERATED)
                .toList();
        String values = moved.stream()
                .map(column -> column.needsCast()
                        ? "CAST(" + database.quote(column.name()) + " AS " + column.declaredType() + ")"
                        : database.quote(column.name()))
                .collect(Collectors.joining(", "));
        return dialect.insertInto(
                        database.qualify(layout.name()),
                        database.quoteAll(moved.stream().map(TargetColumn::name)))
                + " SELECT " + values + " FROM " + database.qualify(staging);
    }

    String drop(String table) {
        return "DROP TABLE IF EXISTS " + database.qualify(table);
    }

    List<String> explain(String staging, Layout layout) {
        List<String> statements = new ArrayList<>(List.of(createStaging(staging, layout)));
        if (!layout.exists() && dialect.creation() != TargetDialect.Creation.CREATE_THEN_FILL) {
            statements.addAll(renameIntoPlace(staging, layout));
            return statements;
        }
        if (!layout.exists()) {
            statements.add(createTarget(layout));
        } else if (layout.replaces()) {
            statements.add(deleteRows(layout));
        }
        statements.add(insertRows(staging, layout));
        statements.add(drop(staging));
        return statements;
    }
}
