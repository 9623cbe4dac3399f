package dev.longshore.jdbc.postgres;

import java.time.Duration;
import java.time.LocalDate;

/** The constants of PostgreSQL's binary COPY format. */
final class BinaryCopy {
    static final String FORMAT = "postgresql-binary-copy";
    /** The signature, no flags and no extension. */
    static final String HEADER = "PGCOPY\n\377\r\n\0" + "\0\0\0\0" + "\0\0\0\0";

    static final short TRAILER = -1;
    static final int NULL_LENGTH = -1;

    /** PostgreSQL counts from the year 2000. */
    static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();

    static final long EPOCH_SECOND = Duration.ofDays(EPOCH_DAY).toSeconds();
    static final long MICROS_PER_SECOND = 1_000_000;
    static final int NANOS_PER_MICRO = 1000;

    private BinaryCopy() {}
}
