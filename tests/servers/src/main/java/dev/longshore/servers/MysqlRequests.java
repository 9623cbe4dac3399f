package dev.longshore.servers;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/** Finds the statements in what a client sends to MySQL or MariaDB as text, without TLS or compression. */
final class MysqlRequests implements RequestReader {
    private static final int HEADER_BYTES = 4;
    private static final byte QUERY = 3;

    /** A command's first packet has number 0, but so has every 256th of a file, which ends with an empty one. */
    private boolean wrapsAround;

    @Override
    public void read(DataInputStream client, Sink sink) throws IOException {
        int header = Integer.reverseBytes(client.readInt());
        int length = header & 0xFFFFFF;
        int number = header >>> 24;
        byte[] packet = new byte[HEADER_BYTES + length];
        ByteBuffer.wrap(packet).order(ByteOrder.LITTLE_ENDIAN).putInt(header);
        client.readFully(packet, HEADER_BYTES, length);
        boolean query = number == 0 && !wrapsAround && length > 0 && packet[HEADER_BYTES] == QUERY;
        wrapsAround = number == 0xFF && length > 0;
        sink.accept(
                packet,
                query
                        ? Optional.of(new String(packet, HEADER_BYTES + 1, length - 1, StandardCharsets.UTF_8))
                        : Optional.empty());
    }
}
