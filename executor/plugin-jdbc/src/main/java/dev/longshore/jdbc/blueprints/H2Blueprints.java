package dev.longshore.jdbc.blueprints;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.Layout;
import dev.longshore.spi.Blueprint;
import dev.longshore.spi.Blueprint.Part;
import dev.longshore.spi.Blueprint.Piece;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** H2's defaults, identities, unique constraints and indexes. A default that draws on a sequence becomes an identity. */
public final class H2Blueprints {
    private static final String FAMILY = "h2";
    private static final int MAX_NAME_BYTES = 256;
    private static final String NEXT_VALUE = "NEXT VALUE FOR ";
    private static final Pattern STEPS = Pattern.compile("START WITH (-?\\d+) INCREMENT BY (-?\\d+)");

    private H2Blueprints() {}

    public static Blueprint read(Database database, String table) throws SQLException {
        record Declared(
                String name,
                @Nullable String value,
                @Nullable String onUpdate,
                @Nullable String generation,
                String steps) {}
        List<Declared> declared = database.query(
                """
                SELECT COLUMN_NAME, COLUMN_DEFAULT, COLUMN_ON_UPDATE, IDENTITY_GENERATION,
                  CONCAT('START WITH ', IDENTITY_START, ' INCREMENT BY ', IDENTITY_INCREMENT)
                FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION""",
                row -> new Declared(
                        row.getString(1), row.getString(2), row.getString(3), row.getString(4), row.getString(5)),
                database.schema(),
                table);
        List<String> columns = declared.stream().map(Declared::name).toList();
        List<Part> parts = new ArrayList<>();
        for (Declared column : declared) {
            String value = column.value();
            if (column.generation() != null) {
                parts.add(new Part(Blueprint.Kind.IDENTITY, column.name(), column.generation(), column.steps()));
            } else if (value != null && value.contains(NEXT_VALUE)) {
                database.strings(
                                "SELECT CONCAT('START WITH ', START_VALUE, ' INCREMENT BY ', INCREMENT) FROM INFORMATION_SCHEMA.SEQUENCES"
                                        + " WHERE QUOTE_IDENT(SEQUENCE_SCHEMA) || '.' || QUOTE_IDENT(SEQUENCE_NAME) = ?",
                                value.replace(NEXT_VALUE, ""))
                        .forEach(steps ->
                                parts.add(new Part(Blueprint.Kind.IDENTITY, column.name(), "BY DEFAULT", steps)));
            } else if (value != null) {
                parts.add(expression(Blueprint.Kind.DEFAULT, column.name(), value, columns));
            }
            if (column.onUpdate() != null) {
                parts.add(expression(Blueprint.Kind.ON_UPDATE, column.name(), column.onUpdate(), columns));
            }
        }
        parts.addAll(indexes(database, table));
        return Blueprint.of(FAMILY, table, parts);
    }

    private static Part expression(Blueprint.Kind kind, String column, String sql, List<String> columns) {
        return new Part(
                kind,
                column,
                "",
                Ddl.of(sql, Ddl.Quoting.STANDARD)
                        .pieces(name -> Optional.of(name)
                                .filter(columns::contains)
                                .filter(found -> sql.contains('"' + found + '"'))));
    }

    private static List<Part> indexes(Database database, String table) throws SQLException {
        record Index(String name, String type, boolean generated, String nulls) {}
        List<Part> parts = new ArrayList<>();
        for (Index index : database.query(
                """
                SELECT INDEX_NAME, UPPER(INDEX_TYPE_NAME), IS_GENERATED, NULLS_DISTINCT FROM INFORMATION_SCHEMA.INDEXES
                WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND UPPER(INDEX_TYPE_NAME) NOT LIKE 'PRIMARY%' ORDER BY 1""",
                row -> new Index(
                        row.getString(1),
                        row.getString(2),
                        row.getBoolean(3),
                        "NO".equals(row.getString(4)) ? " NULLS NOT DISTINCT" : ""),
                database.schema(),
                table)) {
            boolean unique = index.type().startsWith("UNIQUE");
            boolean constraint = unique && index.generated();
            List<Piece> keys = database.query(
                    """
                    SELECT COLUMN_NAME, ORDERING_SPECIFICATION, NULL_ORDERING FROM INFORMATION_SCHEMA.INDEX_COLUMNS
                    WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND INDEX_NAME = ? AND (IS_UNIQUE OR NOT ?) ORDER BY ORDINAL_POSITION""",
                    row -> new Piece(
                            constraint || row.getString(2) == null
                                    ? ""
                                    : " " + row.getString(2) + " NULLS " + row.getString(3),
                            row.getString(1)),
                    database.schema(),
                    table,
                    index.name(),
                    unique);
            parts.add(new Part(
                    constraint ? Blueprint.Kind.UNIQUE_CONSTRAINT : Blueprint.Kind.INDEX,
                    index.generated() ? "" : index.name(),
                    unique ? "UNIQUE" + index.nulls() : index.type().startsWith("SPATIAL") ? "SPATIAL" : "",
                    Parts.list(keys)));
        }
        return parts;
    }

    public static List<String> furnish(Database database, String table, Layout layout) throws SQLException {
        FreeNames names = new FreeNames(
                database,
                layout,
                MAX_NAME_BYTES,
                "SELECT COUNT(*) FROM INFORMATION_SCHEMA.INDEXES WHERE INDEX_SCHEMA = ? AND INDEX_NAME = ?");
        String target = database.qualify(table);
        List<String> statements = new ArrayList<>();
        for (Part part : Parts.of(layout, FAMILY)) {
            String sql = part.text(database::quote);
            String column = database.quote(part.name());
            String alter = "ALTER TABLE " + target + " ALTER COLUMN " + column;
            statements.add(
                    switch (part.kind()) {
                        case DEFAULT, COLLATION -> alter + " SET DEFAULT " + sql;
                        case ON_UPDATE -> alter + " SET ON UPDATE " + sql;
                        case IDENTITY, SEQUENCE -> {
                            MatchResult steps =
                                    STEPS.matcher(sql).results().findFirst().orElseThrow();
                            boolean falling = steps.group(2).startsWith("-");
                            yield "%s SET GENERATED %s SET INCREMENT BY %s START WITH %s RESTART WITH (SELECT COALESCE(CAST(%s(%s) AS BIGINT) + %s, %s) FROM %s WHERE %s %s %s)"
                                    .formatted(
                                            alter,
                                            part.variant(),
                                            steps.group(2),
                                            steps.group(1),
                                            falling ? "MIN" : "MAX",
                                            column,
                                            steps.group(2),
                                            steps.group(1),
                                            target,
                                            column,
                                            falling ? "<=" : ">=",
                                            steps.group(1));
                        }
                        case UNIQUE_CONSTRAINT -> "ALTER TABLE " + target + " ADD " + part.variant() + " " + sql;
                        case INDEX -> Parts.createIndex(part, database.qualify(names.of(part)), target, database);
                    });
        }
        return statements;
    }
}
