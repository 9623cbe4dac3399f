package dev.longshore.spi;

/** Found through {@link java.util.ServiceLoader}. Loading one must be cheap and open nothing. */
public interface Plugin {
    boolean accepts(String url);

    /** Opens exactly one connection, and none again: a session that loses it is closed and replaced. */
    Source openSource(SessionSettings settings);

    /** As {@link #openSource}. */
    Target openTarget(SessionSettings settings);
}
