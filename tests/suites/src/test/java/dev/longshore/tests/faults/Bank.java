package dev.longshore.tests.faults;

import static org.awaitility.Awaitility.await;

import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** A table of accounts, and a writer that keeps changing it in ways that leave the total as it is. */
final class Bank implements AutoCloseable {
    private static final int ACCOUNTS = 8000;
    private static final long OPENING_BALANCE = 1_000_000;
    private static final int KEYS = 1_000_000;
    static final long TOTAL = ACCOUNTS * OPENING_BALANCE;

    final PostgresDatabase database;

    private final Random random = new Random(1);
    private final List<Integer> accounts = new ArrayList<>();
    private final Set<Integer> usedKeys = new HashSet<>();
    private final AtomicLong changes = new AtomicLong();
    private final CompletableFuture<Void> writer;
    private volatile boolean closed;

    Bank(PostgresServer server) {
        database = server.createDatabase();
        Stream.generate(this::newKey).limit(ACCOUNTS).sorted().forEach(accounts::add);
        database.execute(
                "CREATE TABLE accounts (id int PRIMARY KEY, balance bigint NOT NULL)",
                "INSERT INTO accounts SELECT unnest(ARRAY%s), %d".formatted(accounts, OPENING_BALANCE),
                "ANALYZE accounts");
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
                // Statements that are sent together are one transaction.
                statement.execute(nextChange());
                changes.incrementAndGet();
                TimeUnit.MILLISECONDS.sleep(3);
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
                    WITH gone AS (DELETE FROM accounts WHERE id = %d RETURNING balance)
                    UPDATE accounts SET balance = accounts.balance + gone.balance FROM gone WHERE id = %d""".formatted(from, to);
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
