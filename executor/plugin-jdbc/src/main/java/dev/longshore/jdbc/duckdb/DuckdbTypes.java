package dev.longshore.jdbc.duckdb;

import dev.longshore.jdbc.engine.Role;
import dev.longshore.spi.Column;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.ColumnType.Kind;
import dev.longshore.spi.NativeType;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** DuckDB's types, as its catalog spells them. */
final class DuckdbTypes {
    static final String FAMILY = "duckdb";
    static final int MAX_DECIMAL_DIGITS = 38;

    private static final int HUGEINT_DIGITS = 39;
    private static final int UBIGINT_DIGITS = 20;
    private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d+), ?(\\d+)\\)");
    private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\"]*+\"");

    /** Their text doesn't say which type each value has. */
    private static final Pattern WITHOUT_EXACT_TEXT = Pattern.compile("\\b(UNION\\(|VARIANT|GEOMETRY)");

    private DuckdbTypes() {}

    static Column column(String name, String declared, boolean nullable, Role role) {
        ColumnType type = type(declared, role);
        // Nothing carries a type that can't be read, so it must never look like a column that could.
        return new Column(
                name,
                type,
                nullable,
                new NativeType(FAMILY, declared, type.kind() == Kind.OTHER ? role.name() : declared));
    }

    private static ColumnType type(String declared, Role role) {
        Matcher decimal = DECIMAL.matcher(declared);
        if (decimal.matches()) {
            return new ColumnType(Kind.DECIMAL, Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
        }
        return switch (declared) {
            case "BOOLEAN" -> ColumnType.of(Kind.BOOLEAN);
            case "TINYINT" -> ColumnType.sized(Kind.INTEGER, Byte.SIZE);
            case "SMALLINT", "UTINYINT" -> ColumnType.sized(Kind.INTEGER, Short.SIZE);
            case "INTEGER", "USMALLINT" -> ColumnType.sized(Kind.INTEGER, Integer.SIZE);
            case "BIGINT", "UINTEGER" -> ColumnType.sized(Kind.INTEGER, Long.SIZE);
            case "UBIGINT" -> ColumnType.sized(Kind.DECIMAL, UBIGINT_DIGITS);
            case "HUGEINT", "UHUGEINT" -> ColumnType.sized(Kind.DECIMAL, HUGEINT_DIGITS);
            case "BIGNUM" -> ColumnType.of(Kind.DECIMAL);
            case "FLOAT" -> ColumnType.sized(Kind.FLOAT, Float.SIZE);
            case "DOUBLE" -> ColumnType.sized(Kind.FLOAT, Double.SIZE);
            case "BLOB" -> ColumnType.of(Kind.BYTES);
            case "UUID" -> ColumnType.of(Kind.UUID);
            case "BIT" -> ColumnType.of(Kind.BITS);
            case "DATE" -> ColumnType.of(Kind.DATE);
            case "TIME" -> new ColumnType(Kind.TIME, 0, 6);
            case "TIME_NS" -> new ColumnType(Kind.TIME, 0, 9);
            case "TIMESTAMP_S" -> new ColumnType(Kind.TIMESTAMP, 0, 0);
            case "TIMESTAMP_MS" -> new ColumnType(Kind.TIMESTAMP, 0, 3);
            case "TIMESTAMP" -> new ColumnType(Kind.TIMESTAMP, 0, 6);
            case "TIMESTAMP_NS" -> new ColumnType(Kind.TIMESTAMP, 0, 9);
            case "TIMESTAMP WITH TIME ZONE" -> new ColumnType(Kind.INSTANT, 0, 6);
            // An interval may have months and days, which a span lacks.
            case "INTERVAL" -> role == Role.SOURCE ? ColumnType.of(Kind.TEXT) : new ColumnType(Kind.SPAN, 0, 6);
            default ->
                ColumnType.of(
                        WITHOUT_EXACT_TEXT
                                        .matcher(QUOTED.matcher(declared).replaceAll(""))
                                        .find()
                                ? Kind.OTHER
                                : Kind.TEXT);
        };
    }

    /** The nearest type that loses nothing. */
    static Optional<String> declare(Column source) {
        ColumnType type = source.type();
        if (type.kind() != Kind.OTHER && source.nativeType().family().equals(FAMILY)) {
            return Optional.of(source.nativeType().declared());
        }
        return Optional.ofNullable(
                switch (type.kind()) {
                    case BOOLEAN, DATE, UUID -> type.kind().name();
                    case INTEGER ->
                        type.size() <= Byte.SIZE
                                ? "TINYINT"
                                : type.size() <= Short.SIZE
                                        ? "SMALLINT"
                                        : type.size() <= Integer.SIZE ? "INTEGER" : "BIGINT";
                    case FLOAT -> type.size() == Float.SIZE ? "FLOAT" : "DOUBLE";
                    case DECIMAL -> decimal(type);
                    case TEXT, ANY -> "VARCHAR";
                    case BYTES -> "BLOB";
                    case TIME -> type.scale() > 6 ? "TIME_NS" : "TIME";
                    // TIMESTAMP_NS spans only the years 1678 to 2261, and SQLite's columns don't say what they need.
                    case TIMESTAMP ->
                        type.scale() > 6 && !source.nativeType().family().equals("sqlite")
                                ? "TIMESTAMP_NS"
                                : "TIMESTAMP";
                    case INSTANT -> "TIMESTAMP WITH TIME ZONE";
                    case SPAN -> "INTERVAL";
                    case BITS -> "BIT";
                    case OTHER -> null;
                });
    }

    /** A number with more digits than a DECIMAL holds is kept as its text. */
    private static String decimal(ColumnType type) {
        int scale = Math.max(type.scale(), 0);
        int digits = Math.max(type.size() - type.scale(), 0) + scale;
        return type.size() == 0 || digits > MAX_DECIMAL_DIGITS ? "VARCHAR" : "DECIMAL(" + digits + "," + scale + ")";
    }
}
