package dev.longshore.jdbc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.longshore.spi.Column;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.UnfitValueException;
import dev.longshore.spi.ValueWriter;
import java.math.BigDecimal;

/** Writes one column's values as fields of a binary COPY. A conversion in front of it has checked that they fit. */
final class CopyEncoder implements ValueWriter {
    private static final long MAX_SECONDS = Long.MAX_VALUE / BinaryCopy.MICROS_PER_SECOND - 1;

    private static final byte JSONB_VERSION = 1;

    private final CopySink out;
    private final ColumnType type;
    private final boolean verbatim;

    private final CopyTextCheck check;
    private final boolean jsonb;

    CopyEncoder(CopySink out, Column column, boolean verbatim) {
        this.out = out;
        this.type = column.type();
        this.check = new CopyTextCheck(column, verbatim);
        this.jsonb = column.nativeType().encoding().equals("jsonb");
        this.verbatim = verbatim;
    }

    @Override
    public void writeNull() {
        out.nullField();
    }

    @Override
    public boolean takesEncoded(String format) {
        return verbatim && format.equals(BinaryCopy.FORMAT);
    }

    @Override
    public void writeEncoded(byte[] bytes, int offset, int length) {
        out.field(bytes, offset, length);
    }

    @Override
    public void writeBoolean(boolean value) {
        out.field(1).put((byte) (value ? 1 : 0));
    }

    @Override
    public void writeLong(long value) {
        switch (type.size()) {
            case Short.SIZE -> out.field(Short.BYTES).putShort((short) value);
            case Integer.SIZE -> out.field(Integer.BYTES).putInt((int) value);
            default -> out.field(Long.BYTES).putLong(value);
        }
    }

    @Override
    public void writeDouble(double value) {
        switch (type.kind()) {
            case FLOAT -> {
                if (type.size() == Float.SIZE) {
                    out.field(Float.BYTES).putFloat((float) value);
                } else {
                    out.field(Double.BYTES).putDouble(value);
                }
            }
            case DECIMAL -> NumericCodec.encodeNonFinite(value, out);
            case DATE -> out.field(Integer.BYTES).putInt(value > 0 ? Integer.MAX_VALUE : Integer.MIN_VALUE);
            case TIMESTAMP, INSTANT -> out.field(Long.BYTES).putLong(value > 0 ? Long.MAX_VALUE : Long.MIN_VALUE);
            default -> ValueWriter.super.writeDouble(value);
        }
    }

    @Override
    public void writeDecimal(long unscaled, int scale) {
        NumericCodec.encode(unscaled, scale, out);
    }

    @Override
    public void writeDecimal(BigDecimal value) {
        NumericCodec.encode(value, out);
    }

    @Override
    public void writeText(byte[] utf8, int offset, int length) {
        if (type.notation()) {
            throw new IllegalStateException("Only a text COPY takes a type's notation");
        }
        check.requireFit(utf8, offset, length);
        if (jsonb) {
            out.startField(1 + length, 1).put(JSONB_VERSION);
            out.append(utf8, offset, length);
        } else {
            out.field(utf8, offset, length);
        }
    }

    @Override
    public void writeText(String value) {
        byte[] utf8 = value.getBytes(UTF_8);
        writeText(utf8, 0, utf8.length);
    }

    @Override
    public void writeBytes(byte[] bytes, int offset, int length) {
        out.field(bytes, offset, length);
    }

    @Override
    public void writeDate(long epochDay) {
        long days = epochDay - BinaryCopy.EPOCH_DAY;
        if (Math.abs(days) >= Integer.MAX_VALUE) {
            throw new UnfitValueException("a date beyond PostgreSQL's range");
        }
        out.field(Integer.BYTES).putInt((int) days);
    }

    @Override
    public void writeTime(long nanoOfDay) {
        out.field(Long.BYTES).putLong(nanoOfDay / BinaryCopy.NANOS_PER_MICRO);
    }

    @Override
    public void writeTimestamp(long epochSecond, int nano) {
        long seconds = epochSecond - BinaryCopy.EPOCH_SECOND;
        if (Math.abs(seconds) > MAX_SECONDS) {
            throw new UnfitValueException("a timestamp beyond PostgreSQL's range");
        }
        out.field(Long.BYTES).putLong(seconds * BinaryCopy.MICROS_PER_SECOND + nano / BinaryCopy.NANOS_PER_MICRO);
    }

    @Override
    public void writeInstant(long epochSecond, int nano, int offsetSeconds) {
        writeTimestamp(epochSecond, nano);
    }

    @Override
    public void writeSpan(long seconds, int nanos) {
        if (Math.abs(seconds) > MAX_SECONDS) {
            throw new UnfitValueException("a length of time beyond PostgreSQL's range");
        }
        // No days and no months follow.
        out.field(2 * Long.BYTES)
                .putLong(seconds * BinaryCopy.MICROS_PER_SECOND + nanos / BinaryCopy.NANOS_PER_MICRO)
                .putLong(0);
    }

    @Override
    public void writeBits(String bits) {
        byte[] bytes = new byte[(bits.length() + Byte.SIZE - 1) / Byte.SIZE];
        for (int i = 0; i < bits.length(); i++) {
            bytes[i / Byte.SIZE] |= (byte) (bits.charAt(i) == '0' ? 0 : 0x80 >> (i % Byte.SIZE));
        }
        out.startField(Integer.BYTES + bytes.length, Integer.BYTES).putInt(bits.length());
        out.append(bytes, 0, bytes.length);
    }

    @Override
    public void writeUuid(long high, long low) {
        out.field(2 * Long.BYTES).putLong(high).putLong(low);
    }
}
