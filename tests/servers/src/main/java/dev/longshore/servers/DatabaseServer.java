package dev.longshore.servers;

/** A real server that a test has started. */
public interface DatabaseServer extends AutoCloseable {
    String host();

    int port();

    /** The superuser. */
    String username();

    String password();

    /** A new, empty database. */
    ServerDatabase createDatabase();

    void restart();

    /** For one connection through a {@link FaultProxy}. */
    RequestReader newRequestReader();

    @Override
    void close();
}
