package dev.longshore.jdbc.values;

import dev.longshore.spi.ValueWriter;
import java.util.stream.LongStream;

/** Checks values for one column, and hands those that fit to its encoder. */
abstract class Conversion implements ValueWriter {
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    final ValueWriter encoder;

    Conversion(ValueWriter encoder) {
        this.encoder = encoder;
    }

    static long tenToThe(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    @Override
    public final void writeNull() {
        encoder.writeNull();
    }
}
