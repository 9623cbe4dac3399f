package dev.longshore.jdbc.duckdb;

import dev.longshore.jdbc.engine.TargetColumn;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.ColumnType.Kind;
import dev.longshore.spi.UnfitValueException;
import dev.longshore.spi.ValueWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;

/** Hands one column's values to the appender, which takes only the Java type that matches the column's. */
final class AppendedValues implements ValueWriter {
    private enum Stored {
        TINYINT(Byte.SIZE, true),
        SMALLINT(Short.SIZE, true),
        INTEGER(Integer.SIZE, true),
        BIGINT(Long.SIZE, true),
        HUGEINT(128, true),
        UTINYINT(Byte.SIZE, false),
        USMALLINT(Short.SIZE, false),
        UINTEGER(Integer.SIZE, false),
        UBIGINT(Long.SIZE, false),
        UHUGEINT(128, false),
        OTHER(0, true);

        final int bits;
        final boolean signed;

        Stored(int bits, boolean signed) {
            this.bits = bits;
            this.signed = signed;
        }
    }

    /** The years that DuckDB can also print and compute with. */
    private static final long FIRST_SECOND = LocalDate.of(-290_307, 1, 1).toEpochDay() * 86_400;

    private static final int MAX_INT_DIGITS = 9;
    private static final int MAX_LONG_DIGITS = 18;

    private final Appending rows;
    private final TargetColumn column;
    private final ColumnType type;
    private final Stored integer;
    private final boolean asText;

    AppendedValues(Appending rows, TargetColumn column) {
        this.rows = rows;
        this.column = column;
        this.type = column.column().type();
        this.integer = Stream.of(Stored.values())
                .filter(each -> each.name().equals(column.column().nativeType().encoding()))
                .findFirst()
                .orElse(Stored.OTHER);
        this.asText = Appending.asText(column);
    }

    private UnfitValueException outOfRange(String what) {
        return new UnfitValueException(what + " outside the range of " + column.declaredType());
    }

    @Override
    public void writeNull() {
        if (!column.column().nullable()) {
            // The appender would say so only when it is flushed, and not of which row.
            throw rows.failure(column, new SQLException("Constraint Error: the column is NOT NULL"));
        }
        try {
            rows.next(0).appendNull();
        } catch (SQLException e) {
            throw rows.failure(column, e);
        }
    }

    @Override
    public void writeBoolean(boolean value) {
        try {
            rows.next(0).append(value);
        } catch (SQLException e) {
            throw rows.failure(column, e);
        }
    }

    @Override
    public void writeLong(long value) {
        if (!integer.signed && value >>> integer.bits != 0) {
            throw outOfRange("a number");
        }
        appendBits(value);
    }

    private void appendBits(long value) {
        try {
            switch (integer.bits) {
                case Byte.SIZE -> rows.next(0).append((byte) value);
                case Short.SIZE -> rows.next(0).append((short) value);
                case Integer.SIZE -> rows.next(0).append((int) value);
                default -> rows.next(0).append(value);
            }
        } catch (SQLException e) {
            throw rows.failure(column, e);
        }
    }

    @Override
    public void writeDouble(double value) {
        try {
            if (type.kind() == Kind.FLOAT && type.size() == Float.SIZE) {
                rows.next(0).append((float) value);
            } else if (type.kind() == Kind.FLOAT) {
                rows.next(0).append(value);
            } else if (type.kind() == Kind.DATE) {
                rows.next(0).appendEpochDays(value > 0 ? Integer.MAX_VALUE : -Integer.MAX_VALUE);
            } else if (type.kind() == Kind.TIMESTAMP || type.kind() == Kind.INSTANT) {
                appendTicks(value > 0 ? Long.MAX_VALUE : -Long.MAX_VALUE);
            } else {
                throw new UnfitValueException(Double.toString(value));
            }
        } catch (SQLException e) {
            throw rows.failure(column, e);
        }
    }

    @Override
    public void writeDecimal(long unscaled, int scale) {
        if (integer != Stored.OTHER || asText || scale != type.scale() || type.size() > MAX_LONG_DIGITS) {
            writeDecimal(BigDecimal.valueOf(unscaled, scale));
            return;
        }
        try {
            if (type.size() > MAX_INT_DIGITS) {
                rows.next(0).appendDecimal(unscaled);
            } else if (type.size() > 4) {
                rows.next(0).appendDecimal((int) unscaled);
            } else {
                rows.next(0).appendDecimal((short) unscaled);
            }
        } catch (SQLException e) {
            throw rows.failure(column, e);
        }
    }

    @Override
    public void writeDecimal(BigDecimal value) {
        BigInteger unscaled;
        try {
            unscaled = value.setScale(type.scale(), RoundingMode.UNNECESSARY).unscaledValue();
        } catch (ArithmeticException e) {
            throw new UnfitValueException("a number with a fraction");
        }
        if (integer != Stored.OTHER
                && (integer.signed
                        ? unscaled.bitLength() >= integer.bits
                        : unscaled.signum() < 0 || unscaled.bitLength() > integer.bits)) {
            throw outOfRange("a number");
        }
        try {
            if (asText) {
                writeText(unscaled.toString());
            } else if (integer == Stored.UBIGINT) {
                appendBits(unscaled.longValue());
            } else if (integer != Stored.OTHER) {
                rows.next(0)
                        .appendHugeInt(
                                unscaled.longValue(),
                                unscaled.shiftRight(Long.SIZE).longValue());
            } else if (type.size() > MAX_LONG_DIGITS) {
                rows.next(0)
                        .appendDecimal(
                                unscaled.longValue(),
                                unscaled.shiftRight(Long.SIZE).longValue());
            } else {
                writeDecimal(unscaled.longValueExact(), type.scale());
            }
        } catch (SQLException e) {
            throw rows.failure(column, e);
        }
    }

    @Override
    public void writeText(String value) {
        try {
            rows.next(value.length()).append(value);
        } catch (SQLException e) {
            throw rows.failure(column, e);
        }
    }

    @Override
    public void writeBytes(byte[] bytes, int offset, int length) {
        try {
            rows.next(length)
                    .append(length == bytes.length ? bytes : Arrays.copyOfRange(bytes, offset, offset + length));
        } catch (SQLException e) {
            throw rows.failure(column, e);
        }
    }

    @Override
    public void writeDate(long epochDay) {
        if (Math.abs(epochDay) >= Integer.MAX_VALUE) {
            throw outOfRange("a date");
        }
        try {
            rows.next(0).appendEpochDays((int) epochDay);
        } catch (SQLException e) {
            throw rows.failure(column, e);
        }
    }

    @Override
    public void writeTime(long nanoOfDay) {
        if (asText) {
            writeText(clock(nanoOfDay / DuckdbValues.NANOS_PER_SECOND, nanoOfDay % DuckdbValues.NANOS_PER_SECOND));
            return;
        }
        try {
            rows.next(0).appendDayMicros(nanoOfDay / 1000);
        } catch (SQLException e) {
            throw rows.failure(column, e);
        }
    }

    private static String clock(long seconds, long nanos) {
        return String.format(
                Locale.ROOT, "%02d:%02d:%02d.%09d", seconds / 3600, seconds / 60 % 60, seconds % 60, nanos);
    }

    @Override
    public void writeTimestamp(long epochSecond, int nano) {
        long perSecond = switch (type.scale()) {
            case 0 -> 1;
            case 3 -> 1000;
            case 6 -> 1_000_000;
            default -> DuckdbValues.NANOS_PER_SECOND;
        };
        // Before 1970 the whole seconds alone may overflow where the sum doesn't.
        long borrowed = epochSecond < 0 ? 1 : 0;
        long ticks;
        try {
            ticks = Math.addExact(
                    Math.multiplyExact(epochSecond + borrowed, perSecond),
                    nano / (DuckdbValues.NANOS_PER_SECOND / perSecond) - borrowed * perSecond);
        } catch (ArithmeticException e) {
            throw outOfRange("a time");
        }
        if (ticks == Long.MAX_VALUE
                || ticks <= -Long.MAX_VALUE
                || epochSecond < FIRST_SECOND
                || epochSecond > Long.MAX_VALUE / 1_000_000) {
            throw outOfRange("a time");
        }
        try {
            appendTicks(ticks);
        } catch (SQLException e) {
            throw rows.failure(column, e);
        }
    }

    private void appendTicks(long ticks) throws SQLException {
        switch (type.scale()) {
            case 0 -> rows.next(0).appendEpochSeconds(ticks);
            case 3 -> rows.next(0).appendEpochMillis(ticks);
            case 6 -> rows.next(0).appendEpochMicros(ticks);
            default -> rows.next(0).appendEpochNanos(ticks);
        }
    }

    @Override
    public void writeInstant(long epochSecond, int nano, int offsetSeconds) {
        writeTimestamp(epochSecond, nano);
    }

    @Override
    public void writeUuid(long high, long low) {
        try {
            rows.next(0).append(new UUID(high, low));
        } catch (SQLException e) {
            throw rows.failure(column, e);
        }
    }

    @Override
    public void writeSpan(long seconds, int nanos) {
        Duration span = Duration.ofSeconds(seconds, nanos);
        writeText((span.isNegative() ? "-" : "")
                + clock(span.abs().toSeconds(), span.abs().toNanosPart()));
    }

    @Override
    public void writeBits(String bits) {
        if (bits.isEmpty()) {
            throw new UnfitValueException("an empty string of bits");
        }
        writeText(bits);
    }
}
