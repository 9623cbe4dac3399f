package dev.longshore.jdbc.engine;

import java.sql.SQLException;
import java.time.Duration;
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
        if (entry.published()) {
            return;
        }
        String staging = names.staging(entry.table(), entry.epoch());
        dialect.endSessionsHolding(database, staging);
        undoCreation(entry);
        database.transaction(() -> {
            records.deleteStaged(entry.table(), entry.epoch());
            database.execute(statements.drop(staging));
            return true;
        });
    }

    /** Drops a target table that was created for a publication that never committed, unless it has gained rows or is another by now. */
    void undoCreation(JobRecords.Entry entry) throws SQLException {
        if (entry.state() != JobRecords.State.CREATING) {
            return;
        }
        List<String> planned =
                entry.plan().layout().columns().stream().map(TargetColumn::name).toList();
        if (dialect.existingColumns(database, entry.table())
                        .filter(found ->
                                found.stream().map(TargetColumn::name).toList().equals(planned))
                        .isPresent()
                && !database.hasRows(database.qualify(entry.table()))) {
            database.execute(statements.drop(entry.table()));
        }
        records.setState(entry.table(), entry.epoch(), JobRecords.State.OPEN);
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
            List<String> drops = List.of(statements.drop(names.records()), statements.drop(names.receipts()));
            boolean atomic = dialect.creation() != TargetDialect.Creation.CREATE_THEN_FILL;
            database.execute(atomic ? drops : List.of(drops.get(1), drops.get(0)));
            return true;
        });
        // A late session may have staged a table since the first pass.
        dropAllBut(Set.of());
    }

    private void dropAllBut(Set<String> kept) throws SQLException {
        for (String table : dialect.tablesStartingWith(database, names.prefix())) {
            if (!kept.contains(table)) {
                dialect.endSessionsHolding(database, table);
                database.execute(statements.drop(table));
            }
        }
    }

    /** Drops what other jobs left, once it has expired. What this account may not touch stays. */
    void sweepOthers() throws SQLException {
        for (String table : dialect.tablesStartingWith(database, OwnNames.PREFIX)) {
            Optional<OwnNames> other = OwnNames.ofRecords(table).filter(found -> !found.equals(names));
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
