package dev.longshore.servers;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** One client's connection through a {@link FaultProxy}. A thread runs each direction. */
final class ProxiedConnection {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int REMEMBERED_STATEMENTS = 64;
    private static final Pattern BOUNDARY = Pattern.compile("(?i)(BEGIN|START TRANSACTION)\\b.*|COMMIT|ROLLBACK");

    private final FaultProxy proxy;
    private final Socket client;
    private final Socket server = new Socket();
    private final Deque<String> earlier = new ArrayDeque<>();
    private final AtomicReference<BooleanSupplier> beforeReply = new AtomicReference<>(() -> true);
    /** Held while a trap stalls the requests, so that the client doesn't hear of the server's end either. */
    private final Object stall = new Object();

    ProxiedConnection(FaultProxy proxy, Socket client) {
        this.proxy = proxy;
        this.client = client;
    }

    void relayRequests(InetSocketAddress serverAddress, RequestReader reader, Consumer<Runnable> threads) {
        try {
            proxy.awaitAwake();
            server.connect(serverAddress);
            proxy.connectedFrom(server.getLocalPort());
            server.setTcpNoDelay(true);
            client.setTcpNoDelay(true);
            threads.accept(this::relayReplies);
            DataInputStream in = new DataInputStream(new BufferedInputStream(client.getInputStream(), BUFFER_BYTES));
            OutputStream out = new BufferedOutputStream(server.getOutputStream(), BUFFER_BYTES);
            while (!client.isClosed()) {
                reader.read(in, (message, sql) -> {
                    proxy.awaitAwake();
                    if (sql.isPresent()) {
                        meetTraps(sql.get());
                    }
                    out.write(message);
                    if (in.available() == 0) {
                        out.flush();
                    }
                });
            }
        } catch (IOException e) {
            proxy.awaitAwake();
            endRequests();
        }
    }

    /** The server still acts on what it has been sent, as it would if the client had closed. */
    private void endRequests() {
        try {
            server.shutdownOutput();
        } catch (IOException e) {
            cut();
        }
    }

    private void meetTraps(String sql) throws IOException {
        SentStatement sent = new SentStatement(client.getInetAddress().getHostAddress(), sql, List.copyOf(earlier));
        if (BOUNDARY.matcher(sql).matches()) {
            earlier.clear();
        } else if (!sql.equals(earlier.peekLast())) {
            earlier.addLast(sql);
            if (earlier.size() > REMEMBERED_STATEMENTS) {
                earlier.removeFirst();
            }
        }
        Optional<Trap> claimed = proxy.trapFor(sent);
        if (claimed.isEmpty()) {
            return;
        }
        Trap trap = claimed.get();
        if (trap.action() == Trap.Action.DROP_REPLY || trap.action() == Trap.Action.STALL_REPLY) {
            beforeReply.set(() -> trap.spring(sent));
            return;
        }
        synchronized (stall) {
            if (trap.action() == Trap.Action.DELIVER_LATE) {
                client.shutdownOutput();
            }
            if (!trap.spring(sent)) {
                cut();
                throw new EOFException("Cut before: " + sql);
            }
        }
    }

    private void relayReplies() {
        byte[] buffer = new byte[BUFFER_BYTES];
        try {
            InputStream in = server.getInputStream();
            for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                proxy.awaitAwake();
                if (!beforeReply.getAndSet(() -> true).getAsBoolean()) {
                    break;
                }
                synchronized (stall) {
                    client.getOutputStream().write(buffer, 0, length);
                }
            }
        } catch (IOException e) {
            // One side has gone, and the other follows below.
        }
        proxy.awaitAwake();
        synchronized (stall) {
            cut();
        }
    }

    void cut() {
        try {
            client.close();
            server.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            proxy.forget(this);
        }
    }
}
