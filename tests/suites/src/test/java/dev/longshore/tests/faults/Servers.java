package dev.longshore.tests.faults;

import static java.util.Objects.requireNonNull;

import dev.longshore.servers.DatabaseServer;
import dev.longshore.servers.ServerDatabase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/** The source and target servers that all runs share, on loopback. Jobs reach them only through proxies. */
final class Servers implements AutoCloseable {
    final Product product;
    final DatabaseServer source;
    final DatabaseServer target;

    /** Holds {@link Table#all()}, and is only read. */
    final ServerDatabase shop;

    private final Map<String, List<Row>> shopRows;
    private final ReadWriteLock restarts = new ReentrantReadWriteLock(true);

    Servers() {
        this(Product.POSTGRESQL);
    }

    Servers(Product product) {
        this(product, product.start(Step.Side.SOURCE), product.start(Step.Side.TARGET));
    }

    Servers(Product product, DatabaseServer source, DatabaseServer target) {
        this.product = product;
        this.source = source;
        this.target = target;
        shop = source.createDatabase();
        Table.all().forEach(table -> shop.execute(table.create(true), table.fill(), product.analyze(table.name())));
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

    void restart(DatabaseServer server) {
        Lock lock = restarts.writeLock();
        lock.lock();
        try {
            server.restart();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() {
        source.close();
        target.close();
    }
}
