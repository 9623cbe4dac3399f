package dev.longshore.spi;

/** Takes rows value by value: one call on each column's writer, in the shape's order, then {@link #endRow}. */
public interface RowWriter {
    /** A source asks once for each column, before the first row. */
    ValueWriter column(int index);

    void endRow();
}
