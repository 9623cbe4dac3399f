package dev.longshore.jdbc.engine;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.SplitRule;
import dev.longshore.spi.Column;
import dev.longshore.spi.Estimate;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Meter;
import dev.longshore.spi.Relation;
import dev.longshore.spi.RowWriter;
import dev.longshore.spi.SessionSettings;
import dev.longshore.spi.Sink;
import dev.longshore.spi.Source;
import dev.longshore.spi.SourceTable;
import dev.longshore.spi.TableShape;
import dev.longshore.spi.UnfitValueException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Reads whole tables through result sets. Its snapshot is one transaction, which no other session can join. */
public final class JdbcSource extends JdbcSession implements Source {
    private static final int SAMPLE_ROWS = 100;

    private final SourceDialect dialect;
    private boolean inSnapshot;

    public JdbcSource(SourceDialect dialect, SessionSettings settings) {
        super(Database.open(dialect, settings, Role.SOURCE));
        this.dialect = dialect;
    }

    @Override
    public List<Relation> list() {
        return database.call("listing its tables", this::relations);
    }

    @Override
    public SourceTable describe(String name) {
        return database.call("describing table " + name, () -> {
            TableShape shape = dialect.shape(database, name).orElseThrow(() -> database.missingTable(name));
            return new SourceTable(name, shape);
        });
    }

    @Override
    public Estimate estimate(SourceTable table, SplitRule rule) {
        if (!rule.column().isEmpty()) {
            // A misspelt column is refused here too, so that a manifest means the same on every database.
            SplitColumn.named(table, rule.column());
        }
        return database.call(
                "sizing table " + table.name(),
                () -> Estimate.oneReader(
                        estimateBytes(table.name(), table.shape()), "this database can't share a snapshot"));
    }

    private long estimateBytes(String name, TableShape shape) throws SQLException {
        long rows = database.number("SELECT COUNT(*) FROM " + database.qualify(name));
        double width = database.query(select(name, shape) + " LIMIT " + SAMPLE_ROWS, row -> width(row, shape)).stream()
                .mapToLong(Long::longValue)
                .average()
                .orElse(0);
        return (long) (rows * width);
    }

    private static long width(ResultSet row, TableShape shape) throws SQLException {
        long bytes = 0;
        for (int i = 1; i <= shape.columns().size(); i++) {
            bytes += switch (shape.columns().get(i - 1).type().kind()) {
                case TEXT, ANY -> requireNonNullElse(row.getString(i), "").length() + 1;
                case BYTES -> requireNonNullElse(row.getBytes(i), new byte[0]).length + 1;
                default -> Long.BYTES;
            };
        }
        return bytes;
    }

    private String select(String name, TableShape shape) {
        return "SELECT " + database.quoteAll(shape.columns().stream().map(Column::name)) + " FROM "
                + database.qualify(name);
    }

    @Override
    public boolean sharesSnapshots() {
        return false;
    }

    @Override
    public String beginSnapshot() {
        endSnapshot();
        database.run("taking a snapshot", () -> {
            dialect.begin(database, Role.SOURCE);
            inSnapshot = true;
            try {
                dialect.pinSnapshot(database);
            } catch (SQLException e) {
                endSnapshot();
                throw e;
            }
        });
        return "";
    }

    @Override
    public String joinSnapshot(List<String> tokens) {
        throw new LoadException(Reason.SNAPSHOT_LOST, "The source can't share a snapshot between connections.");
    }

    @Override
    public void endSnapshot() {
        if (inSnapshot) {
            inSnapshot = false;
            database.orBreak(() -> dialect.end(database, false));
        }
    }

    @Override
    public Cut cut(SourceTable table, SplitRule rule, int slices) {
        return Cut.whole(estimate(table, rule).bytes());
    }

    @Override
    public void read(SourceTable table, Split split, Sink sink, Meter meter) {
        if (!split.equals(Split.WHOLE)) {
            throw new IllegalArgumentException("Table " + table.name() + " was never cut into " + split);
        }
        database.run("reading table " + table.name(), () -> {
            if (!dialect.shape(database, table.name()).equals(Optional.of(table.shape()))) {
                throw new LoadException(
                        Reason.SOURCE_CHANGED,
                        "The source's table " + table.name() + " was altered or dropped during the load.");
            }
            try (PreparedStatement statement = database.prepare(select(table.name(), table.shape()));
                    ResultSet rows = statement.executeQuery()) {
                copy(table, rows, sink.rows(), new ReadProgress(meter));
            }
        });
    }

    private void copy(SourceTable table, ResultSet rows, RowWriter writer, ReadProgress progress) throws SQLException {
        List<Column> columns = table.shape().columns();
        ColumnReader[] readers = new ColumnReader[columns.size()];
        Arrays.setAll(readers, i -> dialect.reader(columns.get(i), i + 1, writer.column(i)));
        while (rows.next()) {
            database.requireUsable();
            long bytes = 0;
            for (int i = 0; i < readers.length; i++) {
                try {
                    bytes += readers[i].copy(rows);
                } catch (UnfitValueException e) {
                    throw e.at(table.name(), columns.get(i).name(), progress.currentRow(), Split.WHOLE);
                } catch (SQLException e) {
                    throw database.failure(
                            "reading table " + table.name() + ", column "
                                    + columns.get(i).name() + ", row " + progress.currentRow(),
                            e);
                }
            }
            writer.endRow();
            progress.addRow(bytes);
        }
        progress.report();
    }
}
