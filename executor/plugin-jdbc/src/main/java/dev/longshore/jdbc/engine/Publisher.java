package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Publication;
import dev.longshore.protocol.Receipt;
import dev.longshore.spi.Feed;
import dev.longshore.spi.Meter;
import dev.longshore.spi.TargetTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Makes a unit's tables visible in one transaction, together with the record that it did. */
final class Publisher {
    private record Pending(String staging, Layout layout, Publication publication) {}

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
        this.mover = new RowMover(database, dialect);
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
                commit(unit, epoch, meter);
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
                new Publication(entry.table(), rows, bytes));
    }

    private void commit(List<Pending> unit, long epoch, Meter meter) throws SQLException {
        database.transaction(() -> {
            dialect.lockTargets(
                    database,
                    unit.stream().map(pending -> pending.layout().name()).toList());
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
                moves.add(new RowMover.Move(pending.staging(), currentLayout(pending)));
            }
            mover.move(moves);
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
        try {
            for (Pending pending : unit) {
                Layout layout = currentLayout(pending);
                if (layout.exists()) {
                    mover.requireEmptyForCreate(layout);
                    dialect.advanceSequences(database, pending.staging(), layout);
                } else {
                    records.setState(layout.name(), epoch, JobRecords.State.CREATING);
                    database.execute(statements.createTarget(layout));
                }
            }
            commit(unit, epoch, meter);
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
        return database.transaction(() -> {
            dialect.lockTargets(database, tables.stream().map(TargetTable::name).toList());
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
                Publication loaded = load(matcher.layOut(tables.get(i)), feeds.get(i), epoch, moves);
                records.insert(new JobRecords.Entry(
                        loaded.target(), JobRecords.State.PUBLISHED, epoch, "", loaded.rows(), loaded.bytes()));
                publications.add(loaded);
            }
            database.expectLongStatements();
            mover.move(moves);
            meter.checkLease();
            return publications;
        });
    }

    private Publication load(Layout layout, Feed feed, long epoch, List<RowMover.Move> moves) throws SQLException {
        if (!layout.exists() && layout.columns().stream().noneMatch(TargetColumn::needsCast)) {
            database.execute(statements.createTarget(layout));
            Publication loaded = dialect.fill(database, layout.name(), layout, feed);
            database.expectLongStatements();
            database.execute(statements.addKey(layout));
            return loaded;
        }
        mover.requireEmptyForCreate(layout);
        String staging = records.names().staging(layout.name(), epoch);
        database.execute(statements.createStaging(staging, layout));
        moves.add(new RowMover.Move(staging, layout));
        return dialect.fill(database, staging, layout, feed);
    }
}
