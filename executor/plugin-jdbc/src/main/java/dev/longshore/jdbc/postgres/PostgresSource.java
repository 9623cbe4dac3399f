package dev.longshore.jdbc.postgres;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.JdbcSession;
import dev.longshore.jdbc.engine.Role;
import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.SplitRule;
import dev.longshore.spi.Estimate;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Meter;
import dev.longshore.spi.Relation;
import dev.longshore.spi.SessionSettings;
import dev.longshore.spi.Sink;
import dev.longshore.spi.Source;
import dev.longshore.spi.SourceTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * PostgreSQL as a source. A snapshot is one read-only transaction with one savepoint. Every call rolls back to that
 * savepoint, which frees its locks, so a table is locked only while it is being read.
 */
public final class PostgresSource extends JdbcSession implements Source {
    static final String QUERY_CANCELED = "57014";
    private static final String UNDEFINED_COLUMN = "42703";
    private static final String BEGIN = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
    private static final Pattern TOKEN = Pattern.compile("[0-9A-F-]+");

    private final SourceCatalog catalog;
    private final Cutter cutter;

    private boolean inSnapshot;
    /** Calls come in runs on one table, and under a snapshot the catalog says the same each time. */
    private Optional<SourceCatalog.Found> lastFound = Optional.empty();

    public PostgresSource(SessionSettings settings) {
        super(Database.open(new PostgresDialect(), settings, Role.SOURCE));
        this.catalog = new SourceCatalog(database);
        this.cutter = new Cutter(database, catalog);
    }

    @Override
    public List<Relation> list() {
        return step("listing its tables", this::relations);
    }

    @Override
    public SourceTable describe(String name) {
        return onTable("describing", name, table -> {
            if (table.ownStorage().isEmpty()) {
                // Fails now on a missing privilege or a row-level policy.
                database.execute("SELECT " + table.selectList() + " FROM " + table.from() + " LIMIT 0");
            }
            return new SourceTable(name, table.shape());
        });
    }

    @Override
    public Estimate estimate(SourceTable table, SplitRule rule) {
        return onTable("sizing", table.name(), found -> cutter.estimate(found, rule));
    }

    @Override
    public boolean sharesSnapshots() {
        return true;
    }

    @Override
    public String beginSnapshot() {
        endSnapshot();
        return database.call("taking a snapshot", () -> enterSnapshot(BEGIN));
    }

    @Override
    public String joinSnapshot(List<String> tokens) {
        endSnapshot();
        return database.call("joining the snapshot", () -> {
            for (String token : tokens.stream().filter(TOKEN.asMatchPredicate()).toList()) {
                try {
                    return enterSnapshot(BEGIN + "; SET TRANSACTION SNAPSHOT '" + token + "'");
                } catch (SQLException e) {
                    // The token's holder has ended; the state that says so differs between versions.
                    if (broken()) {
                        throw e;
                    }
                }
            }
            throw new LoadException(
                    Reason.SNAPSHOT_LOST,
                    "The source's snapshot can't be joined: the connections that held it have ended.");
        });
    }

    private String enterSnapshot(String begin) throws SQLException {
        try {
            database.execute(begin);
            database.setUpTransaction();
            // Exported before the savepoint, since a subtransaction can't export.
            String token =
                    database.strings("SELECT pg_catalog.pg_export_snapshot()").get(0);
            database.execute("SAVEPOINT between_reads");
            inSnapshot = true;
            return token;
        } catch (SQLException e) {
            rollBack();
            throw e;
        }
    }

    @Override
    public void endSnapshot() {
        lastFound = Optional.empty();
        if (inSnapshot) {
            inSnapshot = false;
            if (!broken()) {
                database.run("ending the snapshot", this::rollBack);
            }
        }
    }

    @Override
    public Cut cut(SourceTable table, SplitRule rule, int slices) {
        return onTable("cutting", table.name(), found -> cutter.cut(found, rule, slices));
    }

    @Override
    public void read(SourceTable table, Split split, Sink sink, Meter meter) {
        onTable("reading", table.name(), found -> {
            if (!found.shape().equals(table.shape())) {
                throw changed(table.name());
            }
            String where = cutter.where(found, split);
            if (split.method() == Cut.Method.PAGES && !where.isEmpty()) {
                // Stale statistics could make each split scan the whole table.
                database.execute("SET LOCAL enable_seqscan = off");
            }
            String query = "SELECT " + found.selectList() + " FROM " + found.from() + where;
            if (meter.bytesPerSecond().orElse(Long.MAX_VALUE) <= TrickleReader.FASTEST_BYTES_PER_SECOND) {
                TrickleReader.read(database, query, table, split, sink, meter);
            } else {
                CopyReader.read(database, "SELECT * FROM " + GivingWay.around(query), table, split, sink, meter);
            }
            // After the read, whose locks are still held: a partition can be attached between a check and a query.
            if (!catalog.unchanged(found, split)) {
                throw changed(table.name());
            }
            return true;
        });
    }

    @FunctionalInterface
    private interface TableWork<T> {
        T run(SourceCatalog.Found table) throws SQLException;
    }

    private <T> T onTable(String verb, String name, TableWork<T> work) {
        return step(verb + " table " + name, () -> {
            Optional<SourceCatalog.Found> table =
                    lastFound.filter(found -> found.name().equals(name));
            if (table.isEmpty()) {
                table = catalog.find(name);
            }
            lastFound = inSnapshot ? table : Optional.empty();
            if (table.isEmpty()) {
                throw catalog.existsNow(name) ? changed(name) : database.missingTable(name);
            }
            try {
                return work.run(table.get());
            } catch (SQLException e) {
                // The snapshot has what the query just missed.
                if (database.reason(e) == Reason.TABLE_NOT_FOUND || UNDEFINED_COLUMN.equals(e.getSQLState())) {
                    throw changed(name);
                }
                throw e;
            }
        });
    }

    private <T> T step(String doing, Database.Work<T> work) {
        return database.call(doing, () -> {
            try {
                if (!inSnapshot) {
                    database.execute(BEGIN);
                    database.setUpTransaction();
                }
                return work.run();
            } finally {
                rollBack();
            }
        });
    }

    private void rollBack() {
        String rollBack = inSnapshot ? "ROLLBACK TO between_reads" : "ROLLBACK";
        database.orBreak(() -> {
            try {
                database.execute(rollBack);
            } catch (SQLException e) {
                // The cancel that was meant for a COPY can arrive after it has ended.
                if (!QUERY_CANCELED.equals(e.getSQLState())) {
                    throw e;
                }
                database.execute(rollBack);
            }
        });
    }

    private static LoadException changed(String table) {
        return new LoadException(
                Reason.SOURCE_CHANGED,
                "The source's table " + table
                        + " was truncated, rewritten, altered or replaced after the snapshot was taken.");
    }
}
