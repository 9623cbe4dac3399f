package dev.longshore.jdbc.duckdb;

import dev.longshore.jdbc.engine.ColumnReader;
import dev.longshore.spi.Column;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.ValueWriter;
import java.math.BigDecimal;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Reads values. Times are selected as numbers, since the driver's own conversions use the JVM's zone and calendar. */
final class DuckdbValues {
    static final long NANOS_PER_SECOND = 1_000_000_000;

    private DuckdbValues() {}

    /** As DuckDB stores it, infinity is the largest number of its type. */
    static String selected(Column column, String sql) {
        String value = "(" + sql + ")";
        return switch (column.type().kind()) {
            case DATE -> value + " - DATE '1970-01-01'";
            case TIME -> column.type().scale() > 6 ? "epoch_ns" + value : "epoch_us" + value + " * 1000";
            case TIMESTAMP, INSTANT ->
                "coalesce(%s%s, CASE WHEN isinf%2$s THEN CASE WHEN %2$s = 'infinity' THEN %3$s ELSE -%3$s END END)"
                        .formatted(column.type().scale() > 6 ? "epoch_ns" : "epoch_us", value, Long.MAX_VALUE);
            case DECIMAL -> column.nativeType().declared().startsWith("DECIMAL") ? sql : value + "::VARCHAR";
            case TEXT, BITS -> value + "::VARCHAR";
            case BOOLEAN, INTEGER, FLOAT, BYTES, UUID, SPAN, ANY, OTHER -> sql;
        };
    }

    static ColumnReader reader(Column column, int index, ValueWriter writer) {
        ColumnType type = column.type();
        long perSecond = type.scale() > 6 ? NANOS_PER_SECOND : 1_000_000;
        long nanosEach = NANOS_PER_SECOND / perSecond;
        return switch (type.kind()) {
            case DATE -> counted(index, writer, Integer.MAX_VALUE, writer::writeDate);
            case TIME -> counted(index, writer, Long.MAX_VALUE, writer::writeTime);
            case TIMESTAMP ->
                counted(
                        index,
                        writer,
                        Long.MAX_VALUE,
                        count -> writer.writeTimestamp(
                                Math.floorDiv(count, perSecond), (int) (Math.floorMod(count, perSecond) * nanosEach)));
            case INSTANT ->
                counted(
                        index,
                        writer,
                        Long.MAX_VALUE,
                        count -> writer.writeInstant(
                                Math.floorDiv(count, perSecond),
                                (int) (Math.floorMod(count, perSecond) * nanosEach),
                                0));
            case DECIMAL ->
                column.nativeType().declared().startsWith("DECIMAL")
                        ? ColumnReader.of(type, index, writer)
                        : text(index, writer, digits -> writer.writeDecimal(new BigDecimal(digits)));
            case BITS -> text(index, writer, writer::writeBits);
            case BYTES ->
                row -> {
                    byte[] bytes = row.getBytes(index);
                    if (bytes == null) {
                        writer.writeNull();
                        return 1;
                    }
                    writer.writeBytes(bytes, 0, bytes.length);
                    return bytes.length + 1;
                };
            case BOOLEAN, INTEGER, FLOAT, TEXT, UUID, SPAN, ANY, OTHER -> ColumnReader.of(type, index, writer);
        };
    }

    private static ColumnReader counted(int index, ValueWriter writer, long infinity, LongConsumer finite) {
        return row -> {
            long count = row.getLong(index);
            if (row.wasNull()) {
                writer.writeNull();
            } else if (count == infinity || count == -infinity) {
                writer.writeDouble(count * Double.POSITIVE_INFINITY);
            } else {
                finite.accept(count);
            }
            return Long.BYTES;
        };
    }

    private static ColumnReader text(int index, ValueWriter writer, Consumer<String> push) {
        return row -> {
            String text = row.getString(index);
            if (text == null) {
                writer.writeNull();
                return 1;
            }
            push.accept(text);
            return text.length() + 1;
        };
    }
}
