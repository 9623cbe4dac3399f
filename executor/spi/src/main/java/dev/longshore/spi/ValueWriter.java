package dev.longshore.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;

/**
 * Takes one column's values. Each method stores the value unchanged or throws {@link UnfitValueException}. Arrays are
 * the caller's again on return. Days and seconds count from 1970 in the proleptic Gregorian calendar.
 */
public interface ValueWriter {
    void writeNull();

    /** Whether this column wants its values through {@link #writeEncoded}, as fields of this bulk format. */
    default boolean takesEncoded(String format) {
        return false;
    }

    default void writeEncoded(byte[] bytes, int offset, int length) {
        throw new UnfitValueException("an undecoded value");
    }

    default void writeBoolean(boolean value) {
        throw new UnfitValueException("a boolean");
    }

    default void writeLong(long value) {
        throw new UnfitValueException("an integer");
    }

    /** Also carries NaN and the infinities of decimals, dates and timestamps. */
    default void writeDouble(double value) {
        throw new UnfitValueException(Double.isFinite(value) ? "a floating-point number" : Double.toString(value));
    }

    default void writeDecimal(long unscaled, int scale) {
        writeDecimal(BigDecimal.valueOf(unscaled, scale));
    }

    default void writeDecimal(BigDecimal value) {
        throw new UnfitValueException("a decimal number");
    }

    /** The bytes are valid UTF-8. */
    default void writeText(byte[] utf8, int offset, int length) {
        writeText(new String(utf8, offset, length, UTF_8));
    }

    default void writeText(String value) {
        throw new UnfitValueException("text");
    }

    default void writeBytes(byte[] bytes, int offset, int length) {
        throw new UnfitValueException("binary data");
    }

    default void writeDate(long epochDay) {
        throw new UnfitValueException("a date");
    }

    /** Up to and including 24:00. */
    default void writeTime(long nanoOfDay) {
        throw new UnfitValueException("a time of day");
    }

    default void writeTimestamp(long epochSecond, int nano) {
        throw new UnfitValueException("a timestamp without a time zone");
    }

    /** @param offsetSeconds the offset from UTC that the source shows the instant in, for targets that keep one */
    default void writeInstant(long epochSecond, int nano, int offsetSeconds) {
        throw new UnfitValueException("a timestamp with a time zone");
    }

    default void writeUuid(long high, long low) {
        throw new UnfitValueException("a UUID");
    }

    /** @param nanos from 0 up, to be added to the seconds */
    default void writeSpan(long seconds, int nanos) {
        throw new UnfitValueException("a length of time");
    }

    /** @param bits zeros and ones */
    default void writeBits(String bits) {
        throw new UnfitValueException("a string of bits");
    }

    /** A date or a timestamp that no calendar has, as MySQL prints it. */
    default void writeInvalidDate(String text) {
        throw new UnfitValueException("a zero or impossible date (mapping.invalidDates can make it NULL)");
    }
}
