package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Publication;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Receipt;
import dev.longshore.spi.Feed;
import dev.longshore.spi.Meter;
import dev.longshore.spi.TargetTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** Makes a unit's tables visible in one transaction, together with the record that it did. */
final class Publisher {
    /** How long another job's publication of the same table is waited for, before the wait counts as a retry. */
    private static final Duration PATIENCE = Duration.ofHours(1);

    /** @param created whether an earlier attempt made the target table */
    private record Pending(String staging, Layout layout, Publication publication, boolean created) {}

    private final Database database;
    private final TargetDialect dialect;
    private final JobRecords records;
    private final Cleanup cleanup;
    private final ColumnMatcher matcher;
    private final TableStatements statements;
    private final RowMover mover;

    Publisher(Database database, TargetDialect dialect, JobRecords records, ColumnMatcher matcher) {
        this.database = database;
        this.dialect = dialect;
        this.records = records;
        this.cleanup = new Cleanup(database, dialect, records);
        this.matcher = matcher;
        this.statements = new TableStatements(database, dialect);
        this.mover = new RowMover(database, dialect, matcher);
    }

    List<Publication> publishStaged(List<String> tables, long epoch, Meter meter) throws SQLException {
        List<Publication> publications = new ArrayList<>();
        List<Pending> unit = new ArrayList<>();
        for (String table : tables) {
            JobRecords.Entry entry = records.find(table)
                    .filter(found -> found.published() || found.stages(epoch))
                    .orElseThrow(() -> JobRecords.stagingLost(table, "its epoch is closed"));
            if (entry.published()) {
                publications.add(entry.publication());
            } else {
                Pending pending = fullyStaged(entry);
                unit.add(pending);
                publications.add(pending.publication());
            }
        }
        if (unit.isEmpty()) {
            return publications;
        }
        meter.checkLease();
        for (Pending pending : unit) {
            // Every slice has its receipt, so whoever still writes here could never commit.
            dialect.endSessionsHolding(database, pending.staging());
        }
        return dialect.excludingOthers(database, () -> {
            if (dialect.creation() == TargetDialect.Creation.CREATE_THEN_FILL) {
                createAndCommit(unit, epoch, meter);
            } else {
                commit(unit, Set.of(), epoch, meter);
            }
            return publications;
        });
    }

    private Pending fullyStaged(JobRecords.Entry entry) throws SQLException {
        StagingPlan plan = entry.plan();
        int slices = 0;
        long rows = 0;
        long bytes = 0;
        for (Receipt receipt : records.receipts(entry.table(), entry.epoch())) {
            slices += receipt.endSlice() - receipt.firstSlice();
            rows += receipt.rows();
            bytes += receipt.bytes();
        }
        if (slices != plan.cut().slices()) {
            throw JobRecords.stagingLost(
                    entry.table(),
                    "receipts cover " + slices + " of its " + plan.cut().slices() + " slices");
        }
        return new Pending(
                records.names().staging(entry.table(), entry.epoch()),
                plan.layout(),
                new Publication(entry.table(), rows, bytes),
                entry.state() == JobRecords.State.CREATING);
    }

    /**
     * Runs a transaction that holds the tables' locks. Only a live job's publication holds one, and that may take far
     * longer than a lock timeout.
     */
    private <T> T holding(List<String> tables, Meter meter, Database.Work<T> work) throws SQLException {
        long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            AtomicBoolean waiting = new AtomicBoolean();
            try {
                return database.transaction(() -> {
                    waiting.set(true);
                    dialect.lockTargets(database, tables);
                    waiting.set(false);
                    return work.run();
                });
            } catch (SQLException e) {
                if (!waiting.get()
                        || database.reason(e) != Reason.LOCK_CONFLICT
                        || System.nanoTime() - deadlineNanos > 0) {
                    throw e;
                }
                meter.checkLease();
            }
        }
    }

    private void commit(List<Pending> unit, Set<String> created, long epoch, Meter meter) throws SQLException {
        List<TargetTable> tables =
                unit.stream().map(pending -> pending.layout().table()).toList();
        holding(tables.stream().map(TargetTable::name).toList(), meter, () -> {
            List<RowMover.Move> moves = new ArrayList<>();
            for (Pending pending : unit) {
                records.publish(pending.publication(), epoch);
                database.expectLongStatements();
                long staged = database.number("SELECT COUNT(*) FROM " + database.qualify(pending.staging()));
                if (staged != pending.publication().rows()) {
                    throw JobRecords.stagingLost(
                            pending.layout().name(),
                            "it holds " + staged + " rows and its receipts say "
                                    + pending.publication().rows());
                }
                moves.add(new RowMover.Move(
                        pending.staging(),
                        currentLayout(pending),
                        staged,
                        created.contains(pending.layout().name())));
            }
            mover.move(tables, moves);
            meter.checkLease();
            return true;
        });
    }

    private Layout currentLayout(Pending pending) throws SQLException {
        Layout current = matcher.layOut(pending.layout().table());
        if (!pending.layout().stagesLike(current)) {
            throw JobRecords.stagingLost(
                    current.name(), "the target table was created, altered or dropped during the load");
        }
        return current;
    }

    /** Where DDL commits by itself, all of it runs before or after the transaction, with its intent recorded first. */
    private void createAndCommit(List<Pending> unit, long epoch, Meter meter) throws SQLException {
        Set<String> created = new HashSet<>();
        try {
            for (Pending pending : unit) {
                Layout layout = currentLayout(pending);
                if (pending.created() || !layout.exists()) {
                    created.add(layout.name());
                } else {
                    mover.requireFitForMode(layout);
                }
                if (layout.exists()) {
                    dialect.advanceSequences(database, pending.staging(), layout);
                } else {
                    records.setState(layout.name(), epoch, JobRecords.State.CREATING);
                    database.execute(statements.createTarget(layout));
                }
            }
            commit(unit, created, epoch, meter);
        } catch (SQLException | RuntimeException e) {
            database.orBreak(() -> undoCreations(unit));
            throw e;
        }
        database.execute(
                unit.stream().map(pending -> statements.drop(pending.staging())).toList());
    }

    private void undoCreations(List<Pending> unit) throws SQLException {
        for (Pending pending : unit) {
            Optional<JobRecords.Entry> entry = records.find(pending.layout().name());
            if (entry.isPresent()) {
                cleanup.undoCreation(entry.get());
            }
        }
    }

    /** Needs transactional DDL. A new table is written under its own name, which nobody sees before the commit. */
    List<Publication> loadInOneTransaction(List<TargetTable> tables, List<Feed> feeds, long epoch, Meter meter)
            throws SQLException {
        // Rows can go straight into a new table unless something has to come before them, or to look at them first.
        boolean direct = tables.stream()
                .allMatch(table -> table.mode() != Mode.UPSERT
                        && table.write().preSql().isEmpty()
                        && table.write().replaceWhere().isEmpty());
        return holding(tables.stream().map(TargetTable::name).toList(), meter, () -> {
            List<TargetTable> unit = new ArrayList<>();
            List<Publication> publications = new ArrayList<>();
            List<RowMover.Move> moves = new ArrayList<>();
            for (int i = 0; i < tables.size(); i++) {
                Optional<JobRecords.Entry> entry =
                        records.findUnlessClosed(tables.get(i).name());
                if (entry.isPresent() && entry.get().published()) {
                    publications.add(entry.get().publication());
                    continue;
                }
                if (entry.isPresent()) {
                    String earlier = records.names()
                            .staging(entry.get().table(), entry.get().epoch());
                    dialect.endSessionsHolding(database, earlier);
                    records.deleteStaged(entry.get().table(), entry.get().epoch());
                    database.execute(statements.drop(earlier));
                }
                Publication loaded = load(matcher.layOut(tables.get(i)), feeds.get(i), epoch, direct, moves);
                unit.add(tables.get(i));
                records.insert(new JobRecords.Entry(
                        loaded.target(), JobRecords.State.PUBLISHED, epoch, "", loaded.rows(), loaded.bytes()));
                publications.add(loaded);
            }
            database.expectLongStatements();
            mover.move(unit, moves);
            meter.checkLease();
            return publications;
        });
    }

    private Publication load(Layout layout, Feed feed, long epoch, boolean direct, List<RowMover.Move> moves)
            throws SQLException {
        if (direct && !layout.exists() && layout.columns().stream().noneMatch(TargetColumn::needsCast)) {
            database.execute(statements.createTarget(layout));
            Publication loaded = dialect.fill(database, layout.name(), layout, feed);
            database.expectLongStatements();
            database.execute(statements.addKey(layout));
            return loaded;
        }
        mover.requireFitForMode(layout);
        String staging = records.names().staging(layout.name(), epoch);
        database.execute(statements.createStaging(staging, layout));
        Publication loaded = dialect.fill(database, staging, layout, feed);
        moves.add(new RowMover.Move(staging, layout, loaded.rows(), false));
        return loaded;
    }
}
