package dev.longshore.servers;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.Optional;

/** What a {@link FaultProxy} knows of a database's protocol. Each connection has a reader of its own. */
public interface RequestReader {
    /** One message exactly as it came, with the SQL that it starts, if any. */
    interface Sink {
        void accept(byte[] message, Optional<String> sql) throws IOException;
    }

    /** Reads the client's next message. Throws {@link EOFException} once the client has gone. */
    void read(DataInputStream client, Sink sink) throws IOException;
}
