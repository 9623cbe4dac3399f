package dev.longshore.tests.faults;

import static org.awaitility.Awaitility.await;

import dev.longshore.servers.DatabaseServer;
import dev.longshore.servers.ServerDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table of accounts, and a writer that keeps changing it in ways that leave the total as it is. */
final class Bank implements AutoCloseable {
    private static final int ACCOUNTS = 8000;
    private static final long OPENING_BALANCE = 1_000_000;
    private static final int KEYS = 1_000_000;
    static final long TOTAL = ACCOUNTS * OPENING_BALANCE;

    final ServerDatabase database;

    private final Random random = new Random(1);
    private final List<Integer> accounts = new ArrayList<>();
    private final Set<Integer> usedKeys = new HashSet<>();
    private final AtomicLong changes = new AtomicLong();
    private final CompletableFuture<Void> writer;
    private final Duration pause;
    private volatile boolean closed;

    /** @param pause after each change */
    Bank(Product product, DatabaseServer server, Duration pause) {
        this.pause = pause;
        database = server.createDatabase();
        Stream.generate(this::newKey).limit(ACCOUNTS).sorted().forEach(accounts::add);
        database.execute(
                "CREATE TABLE accounts (id int PRIMARY KEY, balance bigint NOT NULL)",
                accounts.stream()
                        .map(id -> "(%d, %d)".formatted(id, OPENING_BALANCE))
                        .collect(Collectors.joining(", ", "INSERT INTO accounts VALUES ", "")),
                product.analyze("accounts"));
        writer = CompletableFuture.runAsync(this::write, work -> new Thread(work, "bank").start());
    }

    /** Returns once the writer has committed this many more changes. */
    void awaitChanges(int more) {
        long wanted = changes.get() + more;
        await().until(() -> changes.get() >= wanted);
    }

    private void write() {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            while (!closed) {
                statement.execute("BEGIN; " + nextChange() + "; COMMIT");
                changes.incrementAndGet();
                TimeUnit.MILLISECONDS.sleep(pause.toMillis());
            }
        } catch (SQLException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private String nextChange() {
        int from = accounts.remove(random.nextInt(accounts.size()));
        int to = accounts.get(random.nextInt(accounts.size()));
        int amount = random.nextInt(1_000_000);
        int key = newKey();
        String withdraw = "UPDATE accounts SET balance = balance - %d WHERE id = %d; ".formatted(amount, from);
        return switch (random.nextInt(4)) {
            case 0 -> {
                accounts.add(from);
                yield withdraw + "UPDATE accounts SET balance = balance + %d WHERE id = %d".formatted(amount, to);
            }
            case 1 -> {
                accounts.addAll(List.of(from, key));
                yield withdraw + "INSERT INTO accounts VALUES (%d, %d)".formatted(key, amount);
            }
            case 2 -> {
                accounts.add(key);
                yield "UPDATE accounts SET id = %d WHERE id = %d".formatted(key, from);
            }
            default -> """
                    UPDATE accounts SET balance = balance + (SELECT kept FROM (SELECT sum(balance) AS kept FROM accounts WHERE id = %1$d) gone)
                    WHERE id = %2$d; DELETE FROM accounts WHERE id = %1$d""".formatted(from, to);
        };
    }

    private int newKey() {
        int key = random.nextInt(KEYS);
        return usedKeys.add(key) ? key : newKey();
    }

    @Override
    public void close() {
        closed = true;
        writer.join();
    }
}
