package dev.longshore.jdbc.engine;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes what one job has in a target. Each step leaves the records that a later sweep needs to finish the work. */
final class Cleanup {
    private static final Logger LOG = LoggerFactory.getLogger(Cleanup.class);

    /** A job that is only suspended, or yet to be run again, would append twice without the record of its publications. */
    private static final Duration PUBLICATIONS_KEPT = Duration.ofDays(365);

    private final Database database;
    private final TargetDialect dialect;
    private final JobRecords records;
    private final OwnNames names;
    private final TableStatements statements;

    Cleanup(Database database, TargetDialect dialect, JobRecords records) {
        this.database = database;
        this.dialect = dialect;
        this.records = records;
        this.names = records.names();
        this.statements = new TableStatements(database, dialect);
    }

    /** Drops an epoch's staging and its receipts, unless it is published. */
    void discard(JobRecords.Entry entry) throws SQLException {
        if (entry.state() == JobRecords.State.PUBLISHED) {
            return;
        }
        dialect.endSessionsHolding(database, names.staging(entry.table(), entry.epoch()));
        undoCreation(entry.table());
        database.transaction(() -> {
            // The marker is about to go, and the session that was just ended may have made it.
            if (dialect.creation() == TargetDialect.Creation.MARKED_RENAME) {
                Optional<JobRecords.Entry> renamed =
                        records.find(entry.table()).filter(now -> now.state() == JobRecords.State.RENAMED);
                if (renamed.isPresent()) {
                    records.publish(renamed.get().publication(), renamed.get().epoch());
                }
            }
            drop(entry);
            return true;
        });
    }

    /** Within a transaction. */
    void drop(JobRecords.Entry staged) throws SQLException {
        records.deleteStaged(staged.table(), staged.epoch());
        database.execute(statements.dropStaging(
                names.staging(staged.table(), staged.epoch()), staged.plan().layout()));
    }

    /** Drops a table that was created for a publication that never committed, unless it has gained rows or is another by now. */
    void undoCreation(String table) throws SQLException {
        if (dialect.creation().transactional()) {
            return;
        }
        JobRecords.Entry entry = records.find(table)
                .filter(found -> found.state() == JobRecords.State.CREATING)
                .orElse(null);
        if (entry == null) {
            return;
        }
        database.transaction(() -> {
            dialect.lockTargets(database, List.of(table));
            if (records.stateOfOpen(table, entry.epoch()) == JobRecords.State.CREATING
                    && isAsCreated(entry.plan().layout())) {
                database.execute(dialect.dropIfExists(database, table));
            }
            records.setState(table, entry.epoch(), JobRecords.State.OPEN);
            return true;
        });
    }

    private boolean isAsCreated(Layout staged) throws SQLException {
        Optional<List<String>> columns = dialect.existingColumns(database, staged.name())
                .map(found -> found.stream().map(TargetColumn::name).toList());
        return columns.isPresent()
                && (staged.transforms() || columns.get().equals(staged.loaded()))
                && !database.hasRows(database.qualify(staged.name()));
    }

    /**
     * After this no writer of the job commits, so its records say for certain what was published. A small table has no
     * staging whose loss would stop its writer.
     */
    void fence() throws SQLException {
        if (!records.exist()) {
            return;
        }
        // The first time frees the job's row. The second ends those who read it before it was closed.
        dialect.endSessionsHolding(database, names.records());
        records.setJobState(JobRecords.State.CLOSED);
        dialect.endSessionsHolding(database, names.records());
        database.transaction(() -> {
            dialect.awaitWriters(database, names.records());
            return true;
        });
    }

    void discardAll() throws SQLException {
        if (records.exist()) {
            for (JobRecords.Entry entry : records.all()) {
                discard(entry);
            }
        }
        dropAllBut(Set.of(names.records(), names.receipts()));
    }

    void forget() throws SQLException {
        discardAll();
        dialect.endSessionsHolding(database, names.records());
        database.transaction(() -> {
            // A session that is still creating the records would otherwise leave them behind.
            dialect.lockTargets(database, List.of(names.records()));
            // A writer locks the entries first; the same order here can't deadlock with it.
            List<String> drops = new ArrayList<>(dialect.dropIfExists(database, names.records()));
            drops.addAll(
                    dialect.creation().transactional() ? drops.size() : 0,
                    dialect.dropIfExists(database, names.receipts()));
            database.execute(drops);
            return true;
        });
        // A late session may have staged a table since the first pass.
        dropAllBut(Set.of());
    }

    private void dropAllBut(Set<String> kept) throws SQLException {
        for (String table : dialect.tablesStartingWith(database, names.prefix())) {
            if (!kept.contains(table)) {
                dialect.endSessionsHolding(database, table);
                database.execute(dialect.dropIfExists(database, table));
            }
        }
    }

    /** Drops what other jobs left, once it has expired. What this account may not touch stays. */
    void sweepOthers() throws SQLException {
        for (String table : dialect.tablesStartingWith(database, OwnNames.PREFIX)) {
            Optional<OwnNames> other = names.ofRecords(table).filter(found -> !found.equals(names));
            if (other.isPresent()) {
                sweep(new JobRecords(database, dialect, other.get()));
            }
        }
    }

    private void expire() throws SQLException {
        List<JobRecords.Entry> entries = records.all();
        for (JobRecords.Entry entry : entries) {
            if (entry.state() == JobRecords.State.CREATING) {
                // By now an empty table of that name may be someone else's.
                records.disownTable(entry);
            }
        }
        if (entries.stream().noneMatch(JobRecords.Entry::published) || records.expiredFor(PUBLICATIONS_KEPT)) {
            forget();
        } else {
            discardAll();
        }
    }

    private void sweep(JobRecords other) throws SQLException {
        try {
            if (other.expiredFor(Duration.ZERO)) {
                new Cleanup(database, dialect, other).expire();
            }
        } catch (SQLException e) {
            if (database.broken()) {
                throw e;
            }
            LOG.debug("Left {} alone", other.names().records(), e);
        }
    }
}
