package dev.longshore.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Finds the statements in what a client sends to PostgreSQL without TLS. */
public final class PostgresRequests implements RequestReader {
    private static final int PROTOCOL_MAJOR = 3;
    private static final int BODY = 1 + Integer.BYTES;

    private final Map<String, String> prepared = new HashMap<>();
    private boolean started;
    private Optional<String> justParsed = Optional.empty();

    @Override
    public void read(DataInputStream client, Sink sink) throws IOException {
        if (!started) {
            // Messages have no type until the start-up one, which requests for encryption may precede.
            byte[] message = sized(client, 0);
            started = ByteBuffer.wrap(message).getShort(Integer.BYTES) == PROTOCOL_MAJOR;
            sink.accept(message, Optional.empty());
            return;
        }
        byte type = client.readByte();
        byte[] message = sized(client, 1);
        message[0] = type;
        sink.accept(message, statement(type, ByteBuffer.wrap(message).position(BODY)));
    }

    private static byte[] sized(DataInputStream client, int offset) throws IOException {
        int length = client.readInt();
        byte[] message = new byte[offset + length];
        ByteBuffer.wrap(message).putInt(offset, length);
        client.readFully(message, offset + Integer.BYTES, length - Integer.BYTES);
        return message;
    }

    /** A statement starts at a Query, at a Parse, or at a Bind of one that was parsed for an earlier use. */
    private Optional<String> statement(byte type, ByteBuffer body) {
        if (type == 'Q') {
            return Optional.of(text(body));
        }
        if (type == 'P') {
            String name = text(body);
            String sql = text(body);
            prepared.put(name, sql);
            justParsed = Optional.of(name);
            return Optional.of(sql);
        }
        if (type == 'B') {
            text(body); // The portal's name.
            String name = text(body);
            boolean announced = justParsed.equals(Optional.of(name));
            justParsed = Optional.empty();
            return announced ? Optional.empty() : Optional.ofNullable(prepared.get(name));
        }
        return Optional.empty();
    }

    private static String text(ByteBuffer body) {
        int start = body.position();
        int end = start;
        while (body.get(end) != 0) {
            end++;
        }
        body.position(end + 1);
        return UTF_8.decode(body.slice(start, end - start)).toString();
    }
}
