package dev.longshore.protocol;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;

/**
 * Messages on the socket between sidecar and executor: a four-byte length, then that many bytes. The sidecar sends a
 * report and the executor answers with the reply, or with an empty frame if it got none, which asks for a fresh report.
 */
public final class Frames {
    private Frames() {}

    public static void write(WritableByteChannel channel, byte[] message) throws IOException {
        checkLength(message.length);
        ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + message.length);
        frame.putInt(message.length).put(message).flip();
        while (frame.hasRemaining()) {
            channel.write(frame);
        }
    }

    /** @throws EOFException if the other end has closed */
    public static byte[] read(ReadableByteChannel channel) throws IOException {
        int length = ByteBuffer.wrap(readExactly(channel, Integer.BYTES)).getInt();
        checkLength(length);
        return readExactly(channel, length);
    }

    private static byte[] readExactly(ReadableByteChannel channel, int length) throws IOException {
        byte[] bytes = new byte[length];
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        while (buffer.hasRemaining()) {
            if (channel.read(buffer) < 0) {
                throw new EOFException("the other end closed the socket");
            }
        }
        return bytes;
    }

    private static void checkLength(int length) throws IOException {
        if (length < 0 || length > PodLayout.MAX_MESSAGE_BYTES) {
            throw new IOException("a message of %d bytes is past the limit of %d"
                    .formatted(Integer.toUnsignedLong(length), PodLayout.MAX_MESSAGE_BYTES));
        }
    }
}
