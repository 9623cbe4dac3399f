package dev.longshore.jdbc.postgres;

import dev.longshore.spi.UnfitValueException;
import dev.longshore.spi.ValueWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;

/** A numeric's binary form: a count of base-10,000 digits, the first one's weight, a sign, a scale, then the digits. */
final class NumericCodec {
    private static final int BASE = 10_000;
    private static final int BASE_DIGITS = 4;
    private static final int HEADER_BYTES = 8;
    private static final int MAX_SCALE = 0x3FFF;
    private static final short NEGATIVE = 0x4000;
    private static final short NAN = (short) 0xC000;
    private static final short INFINITY = (short) 0xD000;
    private static final short NEGATIVE_INFINITY = (short) 0xF000;
    private static final long[] TENS = {1, 10, 100, 1000};

    private NumericCodec() {}

    static void decode(ByteBuffer row, int at, ValueWriter writer) {
        int count = Short.toUnsignedInt(row.getShort(at));
        int weight = row.getShort(at + 2);
        short sign = row.getShort(at + 4);
        int scale = row.getShort(at + 6);
        if (sign != 0 && sign != NEGATIVE) {
            writer.writeDouble(
                    sign == NAN ? Double.NaN : sign == INFINITY ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY);
            return;
        }
        int fractionGroups = (scale + BASE_DIGITS - 1) / BASE_DIGITS;
        int groups = weight + 1 + fractionGroups;
        if (groups <= 4) {
            long unscaled = 0;
            for (int i = 0; i < groups; i++) {
                unscaled = unscaled * BASE + (i < count ? row.getShort(at + HEADER_BYTES + 2 * i) : 0);
            }
            // By constants, which is far quicker than by a variable.
            unscaled = switch (fractionGroups * BASE_DIGITS - scale) {
                case 0 -> unscaled;
                case 1 -> unscaled / 10;
                case 2 -> unscaled / 100;
                default -> unscaled / 1000;
            };
            writer.writeDecimal(sign == NEGATIVE ? -unscaled : unscaled, scale);
            return;
        }
        StringBuilder digits = new StringBuilder(sign == NEGATIVE ? "-0" : "0");
        for (int i = 0; i < count; i++) {
            digits.append(Integer.toString(BASE + row.getShort(at + HEADER_BYTES + 2 * i)), 1, 1 + BASE_DIGITS);
        }
        writer.writeDecimal(new BigDecimal(new BigInteger(digits.toString()), (count - weight - 1) * BASE_DIGITS)
                .setScale(scale, RoundingMode.UNNECESSARY));
    }

    static void encode(long unscaled, int scale, CopySink out) {
        if (scale < 0 || scale > MAX_SCALE || unscaled <= -Long.MAX_VALUE / BASE || unscaled >= Long.MAX_VALUE / BASE) {
            encode(BigDecimal.valueOf(unscaled, scale), out);
            return;
        }
        int padding = Math.floorMod(-scale, BASE_DIGITS);
        long magnitude = Math.abs(unscaled) * TENS[padding];
        int count = 1;
        for (long rest = magnitude; rest >= BASE; rest /= BASE) {
            count++;
        }
        ByteBuffer buffer =
                header(out, count, count - 1 - (scale + padding) / BASE_DIGITS, unscaled < 0 ? NEGATIVE : 0, scale);
        int first = buffer.position();
        for (int at = first + 2 * (count - 1); at >= first; at -= 2, magnitude /= BASE) {
            buffer.putShort(at, (short) (magnitude % BASE));
        }
        buffer.position(first + 2 * count);
    }

    static void encode(BigDecimal value, CopySink out) {
        if (value.scale() > MAX_SCALE || (long) value.precision() - value.scale() > Short.MAX_VALUE * BASE_DIGITS) {
            throw new UnfitValueException("a number with more digits than PostgreSQL stores");
        }
        int padding = Math.floorMod(-value.scale(), BASE_DIGITS);
        String digits = value.unscaledValue().abs() + "0".repeat(padding);
        int count = (digits.length() + BASE_DIGITS - 1) / BASE_DIGITS;
        int weight = count - 1 - (value.scale() + padding) / BASE_DIGITS;
        ByteBuffer buffer = header(out, count, weight, value.signum() < 0 ? NEGATIVE : 0, Math.max(0, value.scale()));
        for (int end = digits.length() - (count - 1) * BASE_DIGITS; end <= digits.length(); end += BASE_DIGITS) {
            buffer.putShort((short) Integer.parseInt(digits, Math.max(0, end - BASE_DIGITS), end, 10));
        }
    }

    static void encodeNonFinite(double value, CopySink out) {
        header(out, 0, 0, Double.isNaN(value) ? NAN : value > 0 ? INFINITY : NEGATIVE_INFINITY, 0);
    }

    private static ByteBuffer header(CopySink out, int count, int weight, short sign, int scale) {
        return out.field(HEADER_BYTES + 2 * count)
                .putShort((short) count)
                .putShort((short) weight)
                .putShort(sign)
                .putShort((short) scale);
    }
}
