package dev.longshore.jdbc.mysql;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Keeps a result flowing while its reader is held up by a slow target. The server ends a session to which it can't
 * write for net_write_timeout, which is how a frozen process loses its connection, and no ping fits into the middle of
 * a result. So a live process goes on taking a little, and keeps it for the reader.
 */
final class ReadAhead extends InputStream {
    /** What must be taken before a sender with full socket buffers of Linux's default sizes is woken, with room to spare. */
    static final int WAKING_BYTES = 3 << 20;

    private static final int MOST_KEPT_BYTES = 16 << 20;

    private final InputStream socket;

    /** Guards the rest. The reader holds it while it waits for the server. */
    private final ReentrantLock lock = new ReentrantLock();

    private final Deque<ByteBuffer> kept = new ArrayDeque<>();
    private int keptBytes;
    private long takenBytes;

    ReadAhead(InputStream socket) {
        this.socket = socket;
    }

    /** Sees to it that this much has left the socket since the last call, if it is there. Never waits. */
    void keepUp(int bytes) throws IOException {
        if (!lock.tryLock()) {
            return;
        }
        try {
            long owed = Math.min(bytes - takenBytes, MOST_KEPT_BYTES - keptBytes);
            takenBytes = 0;
            while (owed > 0 && socket.available() > 0) {
                int taking = (int) Math.min(owed, socket.available());
                owed -= taking;
                kept.add(ByteBuffer.wrap(socket.readNBytes(taking)));
                keptBytes += taking;
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        lock.lock();
        try {
            ByteBuffer oldest = kept.peek();
            if (oldest == null) {
                int count = socket.read(bytes, offset, length);
                takenBytes += count;
                return count;
            }
            int count = Math.min(length, oldest.remaining());
            if (!oldest.get(bytes, offset, count).hasRemaining()) {
                kept.remove();
            }
            keptBytes -= count;
            return count;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
