package dev.longshore.jdbc.engine;

import dev.longshore.spi.Meter;

/** Counts what a source reads, and tells the meter in steps. */
public final class ReadProgress {
    public static final int STEP_BYTES = 64 << 10;

    private final Meter meter;
    private long rows;
    private long unreportedRows;
    private long unreportedBytes;

    public ReadProgress(Meter meter) {
        this.meter = meter;
    }

    /** The number of the row that is being read, from 1. */
    public long currentRow() {
        return rows + 1;
    }

    public void addRow(long bytes) {
        rows++;
        unreportedRows++;
        unreportedBytes += bytes;
        if (unreportedBytes >= STEP_BYTES) {
            report();
        }
    }

    public void report() {
        meter.add(unreportedRows, unreportedBytes);
        unreportedRows = 0;
        unreportedBytes = 0;
    }
}
