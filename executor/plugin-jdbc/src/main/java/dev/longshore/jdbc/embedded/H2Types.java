package dev.longshore.jdbc.embedded;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.Role;
import dev.longshore.jdbc.engine.TargetColumn;
import dev.longshore.spi.Column;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.ColumnType.Kind;
import dev.longshore.spi.NativeType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** The types of H2's columns, and those that new columns get. */
final class H2Types {
    private static final String FAMILY = "h2";
    private static final long UNLIMITED_LENGTH = 1_000_000_000;
    private static final int MAX_DIGITS = 100_000;

    private H2Types() {}

    static List<TargetColumn> columns(Database database, String table, Role role) throws SQLException {
        return database.query(
                """
            SELECT COLUMN_NAME, DATA_TYPE, DATA_TYPE_SQL(TABLE_SCHEMA, TABLE_NAME, 'TABLE', DTD_IDENTIFIER),
                   CHARACTER_MAXIMUM_LENGTH, NUMERIC_PRECISION, COALESCE(NUMERIC_SCALE, DATETIME_PRECISION),
                   IS_NULLABLE = 'YES', IS_GENERATED = 'ALWAYS',
                   IS_IDENTITY = 'YES' OR COLUMN_DEFAULT IS NOT NULL OR DOMAIN_NAME IS NOT NULL, INTERVAL_TYPE
            FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION""",
                row -> {
                    // DATABASE_TO_LOWER puts this name in lower case.
                    String name = (row.getString(2) + " " + requireNonNullElse(row.getString(10), ""))
                            .strip()
                            .toUpperCase(Locale.ROOT);
                    String declared = row.getString(3);
                    ColumnType type = type(name, row.getLong(4), row.getInt(5), row.getInt(6), role);
                    return new TargetColumn(
                            new Column(row.getString(1), type, row.getBoolean(7), nativeType(name, declared, role)),
                            declared,
                            TargetColumn.Filling.of(row.getBoolean(8), row.getBoolean(9)));
                },
                database.schema(),
                table);
    }

    static Column resultColumn(ResultSetMetaData result, int index) throws SQLException {
        String described = result.getColumnTypeName(index);
        String name = result.getColumnType(index) == java.sql.Types.ARRAY
                ? "ARRAY"
                : described.replaceFirst("(?s)\\(.*", "").toUpperCase(Locale.ROOT);
        int precision = result.getPrecision(index);
        int scale = result.getScale(index);
        String declared = switch (name) {
            case "NULL" -> "CHARACTER VARYING";
            case "NUMERIC" -> name + "(" + precision + ", " + scale + ")";
            case "CHARACTER", "BINARY", "CHARACTER VARYING", "BINARY VARYING", "VARCHAR_IGNORECASE" ->
                precision <= 0 || precision >= UNLIMITED_LENGTH ? name : name + "(" + precision + ")";
            case "DECFLOAT" -> precision == MAX_DIGITS ? name : name + "(" + precision + ")";
            case "TIME", "TIMESTAMP", "TIME WITH TIME ZONE", "TIMESTAMP WITH TIME ZONE" ->
                name.replaceFirst("^\\w+", "$0(" + scale + ")");
            default -> name.startsWith("INTERVAL") ? interval(name, precision, scale) : described;
        };
        return new Column(
                result.getColumnLabel(index),
                type(name, precision, precision, scale, Role.SOURCE),
                true,
                nativeType(name, declared, Role.SOURCE));
    }

    private static String interval(String name, int precision, int scale) {
        return name.equals("INTERVAL SECOND")
                ? name + "(" + precision + ", " + scale + ")"
                : name.replaceFirst("^INTERVAL \\w+", "$0(" + precision + ")")
                        + (name.endsWith("SECOND") ? "(" + scale + ")" : "");
    }

    /** The column for a type that the user wrote, given what a cast to it yields. */
    static TargetColumn declared(Column source, String declared, Column cast) {
        boolean changesValues = cast.nativeType().declared().matches("(?is)(ENUM|BINARY|DECFLOAT)\\(.*|.* ARRAY.*");
        return TargetColumn.created(
                source,
                changesValues ? ColumnType.of(Kind.OTHER) : cast.type(),
                new NativeType(
                        FAMILY,
                        declared,
                        changesValues ? Role.TARGET.name() : cast.nativeType().encoding()));
    }

    /** What H2 can't take back must never look like a column that could take it. */
    private static NativeType nativeType(String name, String declared, Role role) {
        return new NativeType(
                FAMILY, declared, Set.of("ARRAY", "ROW", "JAVA_OBJECT").contains(name) ? role.name() : declared);
    }

    private static boolean isArray(Column column) {
        return column.type().notation() && column.nativeType().encoding().equals(Role.SOURCE.name());
    }

    /** An array's own text doesn't quote its elements. */
    static String selected(Column column, String sql) {
        return isArray(column) ? "CAST(" + sql + " AS JSON)" : sql;
    }

    private static ColumnType type(String name, long maxLength, int precision, int scale, Role role) {
        int length = maxLength >= UNLIMITED_LENGTH ? 0 : (int) Math.max(0, maxLength);
        boolean source = role == Role.SOURCE;
        ColumnType other = ColumnType.of(Kind.OTHER);
        return switch (name) {
            case "BOOLEAN" -> ColumnType.of(Kind.BOOLEAN);
            case "TINYINT", "SMALLINT", "INTEGER", "BIGINT" -> ColumnType.sized(Kind.INTEGER, precision);
            case "REAL" -> ColumnType.sized(Kind.FLOAT, Float.SIZE);
            case "DOUBLE PRECISION" -> ColumnType.sized(Kind.FLOAT, Double.SIZE);
            case "NUMERIC" -> new ColumnType(Kind.DECIMAL, precision, scale);
            case "CHARACTER", "CHARACTER VARYING", "CHARACTER LARGE OBJECT", "VARCHAR_IGNORECASE" ->
                ColumnType.sized(Kind.TEXT, length);
            case "JSON", "NULL" -> ColumnType.of(Kind.TEXT);
            case "BINARY VARYING", "BINARY LARGE OBJECT" -> ColumnType.sized(Kind.BYTES, length);
            case "DATE" -> ColumnType.of(Kind.DATE);
            case "TIME" -> new ColumnType(Kind.TIME, 0, scale);
            case "INTERVAL HOUR TO SECOND" -> new ColumnType(Kind.SPAN, 0, scale);
            case "TIMESTAMP" -> new ColumnType(Kind.TIMESTAMP, 0, scale);
            case "TIMESTAMP WITH TIME ZONE" -> new ColumnType(Kind.INSTANT, 0, scale);
            case "UUID" -> ColumnType.of(Kind.UUID);
            case "ROW", "JAVA_OBJECT" -> other;
            // These round, pad or normalize what they are given, so they take values only from their like.
            case "DECFLOAT" -> source || precision == MAX_DIGITS ? ColumnType.of(Kind.DECIMAL) : other;
            case "BINARY" -> source ? ColumnType.sized(Kind.BYTES, length) : other;
            case "ENUM" -> source ? ColumnType.of(Kind.TEXT) : other;
            default -> source ? ColumnType.NOTATION : other;
        };
    }

    static Optional<TargetColumn> newColumn(Column source) {
        ColumnType from = source.type();
        if (from.kind() == Kind.OTHER) {
            return Optional.empty();
        }
        if (source.nativeType().family().equals(FAMILY) && !isArray(source)) {
            return Optional.of(TargetColumn.created(source, from, source.nativeType()));
        }
        boolean asText = from.notation() || from.kind() == Kind.ANY || from.kind() == Kind.BITS;
        ColumnType type = asText ? ColumnType.of(Kind.TEXT) : from;
        String declared = switch (type.kind()) {
            case BOOLEAN, DATE, UUID -> type.kind().name();
            case INTEGER -> type.size() <= Short.SIZE ? "SMALLINT" : type.size() <= Integer.SIZE ? "INTEGER" : "BIGINT";
            case FLOAT -> type.size() == Float.SIZE ? "REAL" : "DOUBLE PRECISION";
            case DECIMAL ->
                type.size() == 0 || type.scale() < 0
                        ? "DECFLOAT"
                        : "NUMERIC(" + type.size() + ", " + type.scale() + ")";
            // H2 counts UTF-16 units, of which a character may take two.
            case TEXT, ANY, OTHER, BITS ->
                "CHARACTER VARYING"
                        + (type.size() == 0 || 2L * type.size() >= UNLIMITED_LENGTH ? "" : "(" + 2 * type.size() + ")");
            case BYTES -> "BINARY VARYING";
            case TIME, TIMESTAMP -> type.kind() + "(" + type.scale() + ")";
            case SPAN -> interval("INTERVAL HOUR TO SECOND", 18, type.scale());
            case INSTANT -> "TIMESTAMP(" + type.scale() + ") WITH TIME ZONE";
        };
        return Optional.of(TargetColumn.created(source, type, new NativeType(FAMILY, declared, declared)));
    }
}
