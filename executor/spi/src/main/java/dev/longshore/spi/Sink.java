package dev.longshore.spi;

/** Where a source puts one split's rows: as undecoded bytes if both speak one bulk format, or else as typed values. */
public interface Sink {}
