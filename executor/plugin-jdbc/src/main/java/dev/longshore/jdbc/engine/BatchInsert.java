package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Publication;
import dev.longshore.spi.Column;
import dev.longshore.spi.Feed;
import dev.longshore.spi.RowWriter;
import dev.longshore.spi.ValueWriter;
import java.sql.BatchUpdateException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/** Fills a table with batched INSERTs, for databases without a bulk path. A batch is bounded in bytes. */
public final class BatchInsert implements RowWriter {
    private static final long BATCH_BYTES = 2 << 20;
    /** What a driver holds for each bound value, beyond its content. */
    private static final long BYTES_PER_VALUE = 48;

    @FunctionalInterface
    public interface Encoders {
        ValueWriter create(BatchInsert batch, int index);
    }

    private final Database database;
    private final Layout layout;
    private final PreparedStatement statement;
    private final Encoders encoders;
    private long rows;
    private long sentRows;
    private long batchBytes;

    private BatchInsert(Database database, Layout layout, PreparedStatement statement, Encoders encoders) {
        this.database = database;
        this.layout = layout;
        this.statement = statement;
        this.encoders = encoders;
    }

    public static Publication fill(Database database, String table, Layout layout, Feed feed, Encoders encoders)
            throws SQLException {
        String sql = "INSERT INTO " + database.qualify(table) + " VALUES ("
                + String.join(", ", Collections.nCopies(layout.columns().size(), "?")) + ")";
        try (PreparedStatement statement = database.prepare(sql)) {
            BatchInsert batch = new BatchInsert(database, layout, statement, encoders);
            long bytes = feed.into(() -> batch);
            batch.send();
            return new Publication(layout.name(), batch.rows, bytes);
        }
    }

    public Column targetColumn(int index) {
        return layout.columns().get(index).column();
    }

    public boolean verbatim(int index) {
        return layout.verbatim(index);
    }

    @Override
    public ValueWriter column(int index) {
        return layout.writer(index, encoders.create(this, index));
    }

    void bind(int index, @Nullable Object value, long contentBytes) {
        try {
            statement.setObject(index + 1, value);
        } catch (SQLException e) {
            throw database.failure(
                    "writing table " + layout.name() + ", column "
                            + targetColumn(index).name() + ", row " + (rows + 1),
                    e);
        }
        batchBytes += BYTES_PER_VALUE + contentBytes;
    }

    @Override
    public void endRow() {
        rows++;
        try {
            statement.addBatch();
        } catch (SQLException e) {
            throw database.failure("writing table " + layout.name() + ", row " + rows, e);
        }
        if (batchBytes >= BATCH_BYTES) {
            send();
        }
    }

    private void send() {
        try {
            database.requireUsable();
            statement.executeBatch();
        } catch (SQLException e) {
            throw database.failure("writing table " + layout.name() + ", " + failedRows(e), e);
        }
        sentRows = rows;
        batchBytes = 0;
    }

    private String failedRows(SQLException error) {
        if (error instanceof BatchUpdateException batch && batch.getUpdateCounts() != null) {
            long done = Arrays.stream(batch.getUpdateCounts())
                    .takeWhile(count -> count != Statement.EXECUTE_FAILED)
                    .count();
            return "row " + (sentRows + done + 1);
        }
        return "rows " + (sentRows + 1) + " to " + rows;
    }
}
