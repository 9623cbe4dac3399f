package dev.longshore.jdbc.postgres;

import dev.longshore.jdbc.engine.ImpatientSocket;
import dev.longshore.jdbc.engine.UnconnectedSockets;
import java.net.Socket;

/** The driver makes this class by name. */
public final class ImpatientSockets extends UnconnectedSockets {
    @Override
    public Socket createSocket() {
        return new ImpatientSocket();
    }
}
