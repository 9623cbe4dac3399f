package dev.longshore.jdbc.mysql;

import dev.longshore.jdbc.engine.ImpatientSocket;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A session's socket, through which it can be ended without the second connection that the driver would open. */
final class MysqlSocket extends ImpatientSocket {
    private volatile @Nullable ReadAhead input;
    private volatile int bytesPerWatch;
    private volatile Runnable onLoss = () -> {};
    private volatile boolean reading;
    private volatile boolean leaving;
    private volatile Instant closeAt = Instant.MAX;

    /** @param onLoss runs when the socket is left while the server may be at work */
    void serve(Duration serverPatience, Runnable onLoss) {
        this.onLoss = onLoss;
        keepUpWith(serverPatience);
    }

    /** @param serverPatience how long the server waits for room to write */
    void keepUpWith(Duration serverPatience) {
        bytesPerWatch = (int) ((long) ReadAhead.WAKING_BYTES * WATCH_MILLIS / serverPatience.toMillis());
    }

    @Override
    public synchronized InputStream getInputStream() throws IOException {
        if (input == null) {
            input = new ReadAhead(super.getInputStream());
        }
        return new FilterInputStream(input) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                reading = true;
                try {
                    requireStaying();
                    int count = in.read(bytes, offset, length);
                    requireStaying();
                    return count;
                } finally {
                    reading = false;
                }
            }
        };
    }

    private void requireStaying() throws IOException {
        if (leaving) {
            close();
            throw new SocketException("The session was abandoned");
        }
    }

    /**
     * The server notices a closed socket only when it next uses it. Until a statement says something, its session
     * counts against the quota, so the call that waits for it goes on waiting, for this long at most.
     */
    void leave(Duration patience) throws IOException {
        leaving = true;
        onLoss.run();
        if (reading) {
            closeAfter(patience);
            shutdownOutput();
        } else {
            close();
        }
    }

    void closeAfter(Duration time) {
        closeAt = Instant.now().plus(time);
    }

    void stayOpen() {
        closeAt = leaving ? closeAt : Instant.MAX;
    }

    @Override
    protected void giveUp() throws IOException {
        onLoss.run();
        super.giveUp();
    }

    @Override
    protected void watch() {
        super.watch();
        ReadAhead stream = input;
        try {
            // Null while the superclass is being constructed.
            if (stream != null) {
                stream.keepUp(bytesPerWatch);
                if (Instant.now().isAfter(closeAt)) {
                    onLoss.run();
                    close();
                }
            }
        } catch (IOException e) {
            // This ends the watch. The session's own thread meets the same error.
            throw new UncheckedIOException(e);
        }
    }
}
