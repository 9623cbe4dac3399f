package dev.longshore.spi;

/** Takes a whole stream in a bulk format, in pieces of any size. The array is the caller's again on return. */
@FunctionalInterface
public interface BulkWriter {
    void write(byte[] bytes, int offset, int length);
}
