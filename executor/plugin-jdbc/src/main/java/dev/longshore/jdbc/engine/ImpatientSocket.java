package dev.longshore.jdbc.engine;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/**
 * A socket whose timeout also bounds a write, which a plain socket lets block for ever, and that closes once it has run
 * out, so that no clean-up waits for the same silent server again. A driver lays TLS over it.
 */
public class ImpatientSocket extends Socket {
    protected static final int WATCH_MILLIS = 500;

    /** With a shorter timeout the driver only looks whether a message is there. */
    private static final int SHORTEST_REAL_TIMEOUT_MILLIS = 1000;

    private static final ScheduledExecutorService WATCHER = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "socket-watcher");
        thread.setDaemon(true);
        return thread;
    });

    private static final long NOT_WRITING = Long.MIN_VALUE;

    private volatile int timeoutMillis;
    private volatile long writingSinceNanos = NOT_WRITING;
    private volatile boolean timedOut;
    private final ScheduledFuture<?> watch =
            WATCHER.scheduleWithFixedDelay(this::watch, WATCH_MILLIS, WATCH_MILLIS, TimeUnit.MILLISECONDS);

    @Override
    public synchronized void setSoTimeout(int millis) throws SocketException {
        super.setSoTimeout(millis);
        timeoutMillis = millis;
    }

    @Override
    public InputStream getInputStream() throws IOException {
        return new FilterInputStream(super.getInputStream()) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                try {
                    return in.read(bytes, offset, length);
                } catch (SocketTimeoutException e) {
                    if (timeoutMillis >= SHORTEST_REAL_TIMEOUT_MILLIS) {
                        giveUp();
                    }
                    throw e;
                } catch (IOException e) {
                    throw explained(e);
                }
            }
        };
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        return new FilterOutputStream(super.getOutputStream()) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                writingSinceNanos = System.nanoTime();
                try {
                    out.write(bytes, offset, length);
                } catch (IOException e) {
                    throw explained(e);
                } finally {
                    writingSinceNanos = NOT_WRITING;
                }
            }
        };
    }

    private IOException explained(IOException error) {
        if (timedOut) {
            error.initCause(new SocketTimeoutException("The server is silent"));
        }
        return error;
    }

    /** Runs every {@link #WATCH_MILLIS} until the socket closes, on a thread that all sockets share. */
    protected void watch() {
        long since = writingSinceNanos;
        if (since != NOT_WRITING
                && timeoutMillis > 0
                && System.nanoTime() - since > TimeUnit.MILLISECONDS.toNanos(timeoutMillis)) {
            try {
                giveUp();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    protected void giveUp() throws IOException {
        timedOut = true;
        close();
    }

    @Override
    public synchronized void close() throws IOException {
        watch.cancel(false);
        super.close();
    }
}
