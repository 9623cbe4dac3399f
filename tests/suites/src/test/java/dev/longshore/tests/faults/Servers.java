package dev.longshore.tests.faults;

import static java.util.Objects.requireNonNull;

import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The source and target servers that all runs share, on loopback. Jobs reach them only through proxies. */
final class Servers implements AutoCloseable {
    private static final Map<String, String> SETTINGS = Map.of("max_connections", "300", "autovacuum", "off");

    final PostgresServer source = PostgresServer.start(15, SETTINGS);
    final PostgresServer target = PostgresServer.start(18, SETTINGS);

    /** Holds {@link Table#all()}, and is only read. */
    final PostgresDatabase shop = source.createDatabase();

    private final Map<String, List<Row>> shopRows;
    private final ReadWriteLock restarts = new ReentrantReadWriteLock(true);

    Servers() {
        Table.all().forEach(table -> shop.execute(table.create(true), table.fill(), "ANALYZE " + table.name()));
        shopRows = Row.ofAll(shop, shop.tables());
    }

    List<Row> rowsOf(Table table) {
        return requireNonNull(shopRows.get(table.name()));
    }

    /** Runs the suite's own queries, which a restart must not hit. */
    <T> T whileUp(Supplier<T> work) {
        Lock lock = restarts.readLock();
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    void restart(PostgresServer server) {
        Lock lock = restarts.writeLock();
        lock.lock();
        try {
            server.restart();
        } finally {
            lock.unlock();
        }
    }

    /** The job's sessions on both servers. */
    List<String> sessionsOf(String job) {
        String query = "SELECT datname, state, left(query, 80) FROM pg_stat_activity"
                + " WHERE application_name LIKE 'longshore/%/" + job + "'";
        return whileUp(() -> Stream.of(source, target)
                .flatMap(server -> server.database("postgres").query(query).stream())
                .toList());
    }

    @Override
    public void close() {
        source.close();
        target.close();
    }
}
