package dev.longshore.jdbc.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.stream.LongStream;

/** Spells one number or time after another in ASCII, in a buffer that is used again. */
public final class Digits {
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    private final byte[] bytes = new byte[48];
    private int length;

    public static long tenToThe(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    public byte[] bytes() {
        return bytes;
    }

    public int length() {
        return length;
    }

    public Digits clear() {
        length = 0;
        return this;
    }

    public Digits character(char ascii) {
        bytes[length++] = (byte) ascii;
        return this;
    }

    /** The value's digits without its sign, after enough zeros to fill the width. */
    public Digits padded(long value, int width) {
        int count = 1;
        for (long rest = value / 10; rest != 0; rest /= 10) {
            count++;
        }
        int start = length;
        length += Math.max(count, width);
        long rest = value;
        for (int at = length - 1; at >= start; at--, rest /= 10) {
            bytes[at] = (byte) ('0' + Math.abs(rest % 10));
        }
        return this;
    }

    /** @param scale from 0 to 18 */
    public Digits decimal(long unscaled, int scale) {
        if (unscaled < 0) {
            character('-');
        }
        return scale == 0
                ? padded(unscaled, 1)
                : padded(unscaled / tenToThe(scale), 1).character('.').padded(unscaled % tenToThe(scale), scale);
    }

    /** Hours, however many, then minutes, seconds and as many decimal places as it takes. */
    public Digits time(long seconds, int nanos) {
        padded(seconds / 3600, 2)
                .character(':')
                .padded(seconds / 60 % 60, 2)
                .character(':')
                .padded(seconds % 60, 2);
        if (nanos != 0) {
            character('.').padded(nanos, 9);
            while (bytes[length - 1] == '0') {
                length--;
            }
        }
        return this;
    }

    public Digits span(Duration span) {
        if (span.isNegative()) {
            character('-');
        }
        return time(span.abs().toSeconds(), span.abs().toNanosPart());
    }

    @Override
    public String toString() {
        return new String(bytes, 0, length, UTF_8);
    }
}
