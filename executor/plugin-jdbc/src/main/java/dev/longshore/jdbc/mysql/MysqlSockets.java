package dev.longshore.jdbc.mysql;

import dev.longshore.jdbc.engine.UnconnectedSockets;
import java.net.Socket;
import java.util.Optional;

/** The driver makes this class by name, on the thread that connects, and never shows the socket again. */
public final class MysqlSockets extends UnconnectedSockets {
    private static final ThreadLocal<MysqlSocket> LATEST = new ThreadLocal<>();

    @Override
    public Socket createSocket() {
        MysqlSocket socket = new MysqlSocket();
        LATEST.set(socket);
        return socket;
    }

    /** The one that this thread made last. */
    static Optional<MysqlSocket> takeLatest() {
        Optional<MysqlSocket> socket = Optional.ofNullable(LATEST.get());
        LATEST.remove();
        return socket;
    }
}
