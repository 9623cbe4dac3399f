package dev.longshore.jdbc.generic;

import dev.longshore.spi.ColumnType;
import dev.longshore.spi.ColumnType.Kind;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;

/**
 * A type as a driver describes it.
 *
 * @param code one of {@link Types}
 * @param size its precision or length; 0 for none
 */
record SqlType(int code, String name, int size, int scale, boolean signed) {
    /** Drivers give a type without a limit some length like that of the largest int. */
    private static final int UNLIMITED = 1 << 29;

    private static final int MICROSECONDS = 6;

    static SqlType of(ResultSetMetaData metadata, int index) throws SQLException {
        return new SqlType(
                metadata.getColumnType(index),
                metadata.getColumnTypeName(index),
                Math.max(0, metadata.getPrecision(index)),
                metadata.getScale(index),
                metadata.isSigned(index));
    }

    ColumnType columnType() {
        int length = size >= UNLIMITED ? 0 : size;
        // Some drivers say 0 whatever they keep.
        int fraction = scale > 0 ? Math.min(scale, 9) : MICROSECONDS;
        return switch (code) {
            case Types.BOOLEAN -> ColumnType.of(Kind.BOOLEAN);
            case Types.BIT -> ColumnType.of(size <= 1 ? Kind.BOOLEAN : Kind.OTHER);
            case Types.TINYINT -> integer(Byte.SIZE);
            case Types.SMALLINT -> integer(Short.SIZE);
            case Types.INTEGER -> integer(Integer.SIZE);
            case Types.BIGINT -> signed ? integer(Long.SIZE) : new ColumnType(Kind.DECIMAL, 20, 0);
            case Types.REAL -> ColumnType.sized(Kind.FLOAT, Float.SIZE);
            // In digits or in bits.
            case Types.FLOAT -> ColumnType.sized(Kind.FLOAT, size == 7 || size == 24 ? Float.SIZE : Double.SIZE);
            case Types.DOUBLE -> ColumnType.sized(Kind.FLOAT, Double.SIZE);
            case Types.NUMERIC, Types.DECIMAL ->
                size > 0 && scale >= 0 && scale <= size
                        ? new ColumnType(Kind.DECIMAL, size, scale)
                        : ColumnType.of(Kind.DECIMAL);
            case Types.CHAR, Types.VARCHAR, Types.NCHAR, Types.NVARCHAR -> ColumnType.sized(Kind.TEXT, length);
            case Types.LONGVARCHAR, Types.LONGNVARCHAR, Types.CLOB, Types.NCLOB -> ColumnType.of(Kind.TEXT);
            case Types.BINARY, Types.VARBINARY -> ColumnType.sized(Kind.BYTES, length);
            case Types.LONGVARBINARY, Types.BLOB -> ColumnType.of(Kind.BYTES);
            case Types.DATE -> ColumnType.of(Kind.DATE);
            case Types.TIME -> new ColumnType(Kind.TIME, 0, fraction);
            case Types.TIMESTAMP -> new ColumnType(Kind.TIMESTAMP, 0, fraction);
            case Types.TIMESTAMP_WITH_TIMEZONE -> new ColumnType(Kind.INSTANT, 0, fraction);
            default -> ColumnType.of(Kind.OTHER);
        };
    }

    private ColumnType integer(int bits) {
        return ColumnType.sized(Kind.INTEGER, signed ? bits : 2 * bits);
    }

    String declared() {
        ColumnType type = columnType();
        boolean binary = type.kind() == Kind.BYTES;
        if (name.contains("(")) {
            return name;
        } else if ((code == Types.NUMERIC || code == Types.DECIMAL)
                && type.size() > 0
                && name.matches("(?i)NUMERIC|NUMBER|DEC(IMAL)?")) {
            return name + "(" + size + "," + scale + ")";
        } else if ((type.kind() == Kind.TEXT || binary)
                && name.matches("(?i).*(CHAR|BINARY|RAW|VARYING)2?")
                && code != Types.LONGVARCHAR
                && code != Types.LONGVARBINARY) {
            // Firebird's binary strings are text in a character set of their own.
            return name + "(" + (type.size() == 0 ? "MAX" : size) + ")"
                    + (binary && name.endsWith("CHAR") ? " CHARACTER SET OCTETS" : "");
        }
        return name;
    }

    SqlType sized(int otherSize, int otherScale) {
        return new SqlType(code, name, otherSize, otherScale, signed);
    }
}
