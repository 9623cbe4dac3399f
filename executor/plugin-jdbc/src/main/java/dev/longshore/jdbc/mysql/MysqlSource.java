package dev.longshore.jdbc.mysql;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.JdbcSource;
import dev.longshore.jdbc.engine.Role;
import dev.longshore.jdbc.engine.SplitColumn;
import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.SplitRule;
import dev.longshore.spi.AligningSource;
import dev.longshore.spi.Column;
import dev.longshore.spi.Estimate;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Meter;
import dev.longshore.spi.SessionSettings;
import dev.longshore.spi.Sink;
import dev.longshore.spi.SourceTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * MySQL or MariaDB as a source. A snapshot is one transaction. TRUNCATE, RENAME and changes of partitions ignore
 * snapshots, so it holds its tables' metadata locks from before its moment to its end.
 */
public final class MysqlSource extends JdbcSource implements AligningSource {
    private static final String WAITING_DDL = """
            SELECT id FROM information_schema.processlist WHERE state = 'Waiting for table metadata lock'
              AND info RLIKE '(?i)^[[:space:]]*(/[*].*[*]/[[:space:]]*)?(ALTER|CREATE|DROP|LOCK|OPTIMIZE|RENAME|TRUNCATE)'
              AND (db = DATABASE() OR LOCATE(DATABASE(), info) > 0) AND LOCATE(?, info) > 0""";

    private final MysqlSourceDialect dialect;
    private long writeTimeoutSeconds;

    public MysqlSource(SessionSettings settings) {
        this(new MysqlSourceDialect(), settings);
    }

    private MysqlSource(MysqlSourceDialect dialect, SessionSettings settings) {
        super(dialect, settings);
        this.dialect = dialect;
        writeTimeoutSeconds = dialect.timeoutSeconds();
    }

    @Override
    public Estimate estimate(SourceTable table, SplitRule rule) {
        dialect.turnTo(table);
        return super.estimate(table, rule);
    }

    @Override
    public Cut cut(SourceTable table, SplitRule rule, int slices) {
        Estimate estimate = estimate(table, rule);
        if (slices <= 1 || !estimate.splittable()) {
            return Cut.whole(estimate.bytes());
        }
        Column column = SplitColumn.of(table, rule).orElseThrow();
        boolean probed = rule.strategy() == SplitRule.Strategy.AUTO
                && table.base().primaryKey().indexOf(column.name()) == 0
                && MysqlType.of(column).integerBits() > 0
                && table.selection().read().where().isEmpty()
                && table.watermark().isEmpty();
        return database.call("cutting table " + table.name(), () -> {
            if (probed) {
                return new KeyProbe(database, table.name(), column).cut(estimate.bytes(), slices);
            }
            // There is no sampling by pages, so this scans the table in silence.
            database.expectLongStatements();
            Cut cut = super.cut(table, rule, slices);
            return dialect.mysqlRanges(database).ascend(column, cut.bounds()) ? cut : Cut.whole(estimate.bytes());
        });
    }

    @Override
    public void read(SourceTable table, Split split, Sink sink, Meter meter) {
        dialect.turnTo(table);
        database.run("reading table " + table.name(), () -> {
            if (!split.equals(Split.WHOLE)) {
                giveWay(table);
            }
            allowFor(meter.bytesPerSecond().orElse(Long.MAX_VALUE));
            try {
                database.run(
                        "reading table " + table.name(),
                        () -> MysqlLargeRows.around(
                                database, table, split, sink, counted -> super.read(table, split, counted, meter)));
            } finally {
                dialect.socket().stayOpen();
                // The driver doesn't notice a socket that was closed while it skipped the rest of a result.
                if (dialect.socket().isClosed()) {
                    abandon();
                }
            }
        });
    }

    /** The application's queries queue behind DDL that waits for our lock. Without PROCESS, none of it can be seen. */
    private void giveWay(SourceTable table) throws SQLException {
        List<String> waiters = database.strings(WAITING_DDL, table.name());
        if (!waiters.isEmpty()) {
            throw new LoadException(
                    Reason.SOURCE_CHANGED,
                    "Longshore gave way to the source's session " + waiters.get(0) + ", which waits to change table "
                            + table.name() + ".");
        }
    }

    /** At a very low rate limit, the socket's buffers take longer to empty than a frozen process is given. */
    private void allowFor(long bytesPerSecond) throws SQLException {
        long seconds = Math.max(dialect.timeoutSeconds(), ReadAhead.WAKING_BYTES / Math.max(2, bytesPerSecond));
        if (seconds != writeTimeoutSeconds) {
            database.execute("SET SESSION net_write_timeout = " + seconds);
            dialect.socket().keepUpWith(Duration.ofSeconds(seconds));
            writeTimeoutSeconds = seconds;
        }
    }

    @Override
    public Optional<String> obstacleToAligning(boolean mayLock) {
        return mayLock
                ? Optional.empty()
                : database.call("looking at its binary log", () -> binaryLog().obstacle())
                        .map(Aligner::withoutLock);
    }

    @Override
    public void renewSnapshot(List<String> tables) {
        lockBeforeSnapshot(tables.stream().map(database::qualify).toList());
    }

    /** The moment is that of the first read, which comes after the locks. */
    void lockBeforeSnapshot(Collection<String> relations) {
        beginSnapshot();
        run(() -> {
            dialect.begin(database, Role.SOURCE);
            lock(relations);
        });
    }

    @Override
    public Alignment align(List<AligningSource> sessions, List<SourceTable> tables, boolean mayLock) {
        Set<String> relations = new TreeSet<>();
        for (SourceTable table : tables) {
            run(() -> relations.addAll(
                    TablesRead.by(database, table.selection(), statement(table)).named()));
        }
        return Aligner.align(sessions.stream().map(MysqlSource.class::cast).toList(), relations, mayLock);
    }

    /** Within {@link #beginSnapshot}: takes the moment now, and the locks only after it. */
    void snapshotNow(Collection<String> relations) {
        run(() -> {
            dialect.pinSnapshot(database);
            lock(relations);
        });
    }

    /** Reads no row, and so leaves the moment open. */
    void lock(Collection<String> relations) throws SQLException {
        if (!relations.isEmpty()) {
            database.execute(relations.stream()
                    .map(relation -> "SELECT 1 FROM " + relation + " WHERE FALSE")
                    .collect(Collectors.joining(" UNION ALL ")));
        }
    }

    BinaryLog binaryLog() {
        return new BinaryLog(database, dialect.mariaDb());
    }

    ReadLock readLock() {
        return new ReadLock(database, dialect.mariaDb(), dialect.timeoutSeconds());
    }

    void interrupt(long session) {
        run(() -> database.execute("KILL QUERY " + session));
    }

    <T> T call(Database.Work<T> work) {
        return database.call("taking a snapshot", work);
    }

    void run(Database.Action action) {
        database.run("taking a snapshot", action);
    }
}
