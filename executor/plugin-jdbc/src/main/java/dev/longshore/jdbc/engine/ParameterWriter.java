package dev.longshore.jdbc.engine;

import dev.longshore.spi.ColumnType.Kind;
import dev.longshore.spi.UnfitValueException;
import dev.longshore.spi.ValueWriter;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.UUID;

/** Binds one column's values to a parameter of a {@link BatchInsert}, as the JDBC types that stand for them. */
public class ParameterWriter implements ValueWriter {
    private static final long NANOS_PER_DAY = Duration.ofDays(1).toNanos();

    private final BatchInsert batch;
    private final int index;
    private final boolean nullable;

    /** @param index of the column in the layout */
    public ParameterWriter(BatchInsert batch, int index) {
        this.batch = batch;
        this.index = index;
        this.nullable = batch.targetColumn(index).nullable();
    }

    @Override
    public void writeNull() {
        if (!nullable) {
            throw new UnfitValueException("NULL");
        }
        batch.bind(index, null, 0);
    }

    @Override
    public void writeBoolean(boolean value) {
        batch.bind(index, value, 0);
    }

    @Override
    public void writeLong(long value) {
        batch.bind(index, value, 0);
    }

    @Override
    public void writeDouble(double value) {
        Kind kind = batch.targetColumn(index).type().kind();
        if (!Double.isFinite(value) && kind != Kind.FLOAT && !batch.verbatim(index)) {
            throw new UnfitValueException(Double.toString(value));
        }
        batch.bind(index, value, 0);
    }

    @Override
    public void writeDecimal(BigDecimal value) {
        batch.bind(index, value, value.precision());
    }

    @Override
    public void writeText(String value) {
        batch.bind(index, value, 2L * value.length());
    }

    @Override
    public void writeBytes(byte[] bytes, int offset, int length) {
        batch.bind(index, Arrays.copyOfRange(bytes, offset, offset + length), length);
    }

    @Override
    public void writeDate(long epochDay) {
        batch.bind(index, LocalDate.ofEpochDay(epochDay), 0);
    }

    @Override
    public void writeTime(long nanoOfDay) {
        if (nanoOfDay == NANOS_PER_DAY) {
            throw new UnfitValueException("the time 24:00");
        }
        batch.bind(index, LocalTime.ofNanoOfDay(nanoOfDay), 0);
    }

    @Override
    public void writeTimestamp(long epochSecond, int nano) {
        batch.bind(index, LocalDateTime.ofEpochSecond(epochSecond, nano, ZoneOffset.UTC), 0);
    }

    @Override
    public void writeInstant(long epochSecond, int nano, int offsetSeconds) {
        batch.bind(
                index, Instant.ofEpochSecond(epochSecond, nano).atOffset(ZoneOffset.ofTotalSeconds(offsetSeconds)), 0);
    }

    @Override
    public void writeSpan(long seconds, int nanos) {
        batch.bind(index, Duration.ofSeconds(seconds, nanos), 0);
    }

    @Override
    public void writeUuid(long high, long low) {
        batch.bind(index, new UUID(high, low), 0);
    }

    /** For databases that store a negative zero as zero. */
    protected static void refuseNegativeZero(double value) {
        if (Double.compare(value, -0.0) == 0) {
            throw new UnfitValueException("a negative zero");
        }
    }
}
