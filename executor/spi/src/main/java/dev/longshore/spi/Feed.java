package dev.longshore.spi;

/** A split's rows, ready to be read into a sink once. */
@FunctionalInterface
public interface Feed {
    /** Returns how many bytes were read. */
    long into(Sink sink);
}
