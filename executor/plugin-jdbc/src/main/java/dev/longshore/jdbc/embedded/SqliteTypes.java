package dev.longshore.jdbc.embedded;

import dev.longshore.spi.Column;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.ColumnType.Kind;
import dev.longshore.spi.NativeType;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/** SQLite's declared types. Any column may hold any value, and only its affinity says what SQLite will convert. */
final class SqliteTypes {
    static final String FAMILY = "sqlite";

    enum Affinity {
        INTEGER,
        TEXT,
        BLOB,
        REAL,
        NUMERIC
    }

    private SqliteTypes() {}

    /** By SQLite's own rules, in their order. */
    static Affinity affinity(String declared) {
        String name = declared.toUpperCase(Locale.ROOT);
        if (name.contains("INT")) {
            return Affinity.INTEGER;
        } else if (name.contains("CHAR") || name.contains("CLOB") || name.contains("TEXT")) {
            return Affinity.TEXT;
        } else if (name.contains("BLOB") || name.isEmpty()) {
            return Affinity.BLOB;
        } else if (name.contains("REAL") || name.contains("FLOA") || name.contains("DOUB")) {
            return Affinity.REAL;
        }
        return Affinity.NUMERIC;
    }

    /** A declaration is free text, and this one goes into our own DDL. */
    static String safe(String declared) {
        return declared.matches("[\\w ]*(\\([\\d, ]+\\))?")
                ? declared
                : affinity(declared).name();
    }

    static NativeType nativeType(String declared) {
        return new NativeType(FAMILY, declared, affinity(declared).name());
    }

    /** SQLite enforces no length or precision, so none is taken from the declaration. */
    static ColumnType type(String declared) {
        return switch (affinity(declared)) {
            case INTEGER -> ColumnType.sized(Kind.INTEGER, Long.SIZE);
            case TEXT -> ColumnType.of(Kind.TEXT);
            case BLOB -> ColumnType.of(declared.isEmpty() ? Kind.ANY : Kind.BYTES);
            case REAL -> ColumnType.sized(Kind.FLOAT, Double.SIZE);
            case NUMERIC ->
                switch (declared.toUpperCase(Locale.ROOT).replaceAll("\\s*\\(.*\\)", "")) {
                    case "BOOL", "BOOLEAN" -> ColumnType.of(Kind.BOOLEAN);
                    case "NUM", "NUMBER", "NUMERIC", "DECIMAL" -> ColumnType.of(Kind.DECIMAL);
                    case "DATE" -> ColumnType.of(Kind.DATE);
                    case "TIME" -> new ColumnType(Kind.TIME, 0, 9);
                    case "DATETIME", "TIMESTAMP" -> new ColumnType(Kind.TIMESTAMP, 0, 9);
                    case "TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE" -> new ColumnType(Kind.INSTANT, 0, 9);
                    case "UUID" -> ColumnType.of(Kind.UUID);
                    default -> ColumnType.of(Kind.ANY);
                };
        };
    }

    static Optional<String> declare(Column source) {
        if (source.nativeType().family().equals(FAMILY)) {
            return Optional.of(source.nativeType().declared());
        }
        return Optional.ofNullable(
                switch (source.type().kind()) {
                    case BOOLEAN, INTEGER, TEXT, DATE, TIME, TIMESTAMP, UUID ->
                        source.type().kind().name();
                    case FLOAT -> "REAL";
                    // A numeric column would keep only 15 digits.
                    case DECIMAL -> "TEXT";
                    case BYTES -> "BLOB";
                    case INSTANT -> "TIMESTAMPTZ";
                    case ANY -> "";
                    case SPAN, BITS -> "TEXT";
                    case OTHER -> null;
                });
    }
}
