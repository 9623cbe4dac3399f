package dev.longshore.spi;

/**
 * One connection, used by one thread. Only {@link #keepAlive} and {@link #abandon} come from others. A method that
 * fails leaves no transaction open but a source's snapshot, or else leaves the session broken.
 */
public interface Session extends AutoCloseable {
    /** The most sessions that can work on this database at once. */
    int maxSessions();

    /** Keeps the server's idle timeouts from ending a live session. Returns at once if it is in use, and never throws. */
    void keepAlive();

    /** Whether the connection is lost, and any snapshot with it. Asks the server nothing. */
    boolean broken();

    /** Stops what is running, on the server too, so that the owning thread's call fails soon. Never throws. */
    void abandon();

    /** Returns when the connection is closed. Never throws. */
    @Override
    void close();
}
