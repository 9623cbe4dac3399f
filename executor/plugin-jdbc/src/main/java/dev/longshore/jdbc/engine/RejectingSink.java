package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Publication;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.Feed;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.RowWriter;
import dev.longshore.spi.Sink;
import dev.longshore.spi.UnfitValueException;
import dev.longshore.spi.ValueWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Stages rows in batches, and halves a batch that the target refuses until the bad rows stand alone. */
final class RejectingSink implements Sink, RowWriter {
    private static final int BATCH_ROWS = 5000;
    private static final long BATCH_BYTES = 8 << 20;

    private record Row(long number, List<HeldValue> values) {}

    private final Database database;
    private final TargetDialect dialect;
    private final String staging;
    private final Layout layout;
    private final Rejects rejects;
    private final HeldValue[] current;
    private final ValueWriter[] checks;
    private final List<Row> batch = new ArrayList<>();
    private long batchBytes;
    private long nextNumber;
    private long staged;

    private RejectingSink(Database database, TargetDialect dialect, String staging, Layout layout, Split split)
            throws SQLException {
        this.database = database;
        this.dialect = dialect;
        this.staging = staging;
        this.layout = layout;
        this.rejects = new Rejects(database, dialect, staging, layout.table());
        this.current = new HeldValue[layout.columns().size() - 1];
        this.checks = new ValueWriter[current.length];
        Arrays.setAll(checks, i -> layout.writer(i, HeldValue.taker(false, value -> {})));
        // Unique among splits. The random part keeps an attempt from waiting for a stalled one's keys.
        this.nextNumber = ((long) split.firstSlice() << 44)
                | ((long) ThreadLocalRandom.current().nextInt(1 << 10) << 34);
    }

    /** As {@link TargetDialect#fill}, and with rejects if the table allows them. */
    static Publication fill(
            Database database, TargetDialect dialect, String staging, Layout layout, Split split, Feed feed)
            throws SQLException {
        if (!layout.rejects()) {
            return dialect.fill(database, staging, layout, feed);
        }
        RejectingSink sink = new RejectingSink(database, dialect, staging, layout, split);
        long bytes = feed.into(sink);
        sink.flush();
        return new Publication(layout.name(), sink.staged, bytes);
    }

    @Override
    public RowWriter rows() {
        return this;
    }

    @Override
    public ValueWriter column(int index) {
        boolean opaque = layout.verbatim(index)
                && layout.columns().get(index).column().type().kind() == ColumnType.Kind.OTHER;
        return HeldValue.taker(opaque, value -> current[index] = value.kept());
    }

    @Override
    public void endRow() {
        Row row = new Row(nextNumber++, List.of(current));
        try {
            write(row, checks);
        } catch (LoadException e) {
            reject(row, e);
            return;
        }
        batch.add(row);
        for (HeldValue value : current) {
            batchBytes += value.bytes();
        }
        if (batch.size() >= BATCH_ROWS || batchBytes >= BATCH_BYTES) {
            flush();
        }
    }

    private void flush() {
        stage(batch);
        batch.clear();
        batchBytes = 0;
    }

    private void stage(List<Row> rows) {
        if (rows.isEmpty()) {
            return;
        }
        Optional<LoadException> refusal =
                rejects.attempt(() -> dialect.fill(database, staging, layout, sink -> replay(rows, sink.rows())));
        if (refusal.isEmpty()) {
            staged += rows.size();
        } else if (rows.size() == 1) {
            reject(rows.get(0), refusal.get());
        } else {
            stage(rows.subList(0, rows.size() / 2));
            stage(rows.subList(rows.size() / 2, rows.size()));
        }
    }

    private long replay(List<Row> rows, RowWriter into) {
        ValueWriter[] writers = new ValueWriter[current.length + 1];
        Arrays.setAll(writers, into::column);
        for (Row row : rows) {
            write(row, writers);
            writers[current.length].writeLong(row.number());
            into.endRow();
        }
        return 0;
    }

    private void write(Row row, ValueWriter[] writers) {
        for (int i = 0; i < current.length; i++) {
            try {
                if (row.values().get(i).isNull()
                        && !layout.columns().get(i).column().nullable()) {
                    throw new UnfitValueException("NULL");
                }
                row.values().get(i).writeTo(writers[i]);
            } catch (UnfitValueException e) {
                throw new LoadException(
                        Reason.BAD_VALUE,
                        "Column " + layout.source(i).name() + " holds " + e.getMessage()
                                + ", which the target's column can't take unchanged.",
                        e);
            }
        }
    }

    private void reject(Row row, LoadException why) {
        Map<String, @Nullable String> shown = new LinkedHashMap<>();
        for (int i = 0; i < current.length; i++) {
            shown.put(layout.source(i).name(), row.values().get(i).shown());
        }
        rejects.add(shown, why);
    }
}
