package dev.longshore.jdbc.postgres;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.ReadProgress;
import dev.longshore.protocol.Split;
import dev.longshore.spi.BulkWriter;
import dev.longshore.spi.Meter;
import dev.longshore.spi.Sink;
import dev.longshore.spi.SourceTable;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Runs one COPY TO STDOUT into a sink. The server sends each row as one message. */
final class CopyReader {
    private CopyReader() {}

    static void read(Database database, String query, SourceTable table, Split split, Sink sink, Meter meter)
            throws SQLException {
        PGConnection connection = database.connection().unwrap(PGConnection.class);
        BulkWriter bulk = sink.bulk(BinaryCopy.FORMAT).orElse(null);
        CopyDecoder decoder = bulk == null ? new CopyDecoder(table, split, sink.rows()) : null;
        ReadProgress progress = new ReadProgress(meter);
        CopyOut copy = connection
                .getCopyAPI()
                .copyOut("COPY (" + (decoder == null ? query : decoder.selectFrom(query))
                        + ") TO STDOUT (FORMAT binary)");
        try {
            // The header comes in the first message, ahead of a row or of the trailer.
            int start = BinaryCopy.HEADER.length();
            for (byte[] message = copy.readFromCopy(); message != null; message = copy.readFromCopy()) {
                if (bulk != null) {
                    bulk.write(message, 0, message.length);
                }
                if (message.length - start > Short.BYTES) {
                    if (decoder != null) {
                        decoder.decode(message, start, progress.currentRow());
                    }
                    progress.addRow(message.length - start);
                }
                start = 0;
            }
        } catch (RuntimeException e) {
            database.orBreak(() -> stop(connection, copy));
            throw e;
        } catch (SQLException e) {
            if (copy.isActive()) {
                // The connection failed, and not the query.
                database.orBreak(() -> ((Connection) connection).abort(Runnable::run));
            }
            throw e;
        } catch (OutOfMemoryError e) {
            // The driver may have stopped in the middle of a message.
            database.connection().abort(Runnable::run);
            throw e;
        }
        progress.report();
    }

    /** The driver's cancelCopy leaves the rest of the rows unread, which would cost the connection and its snapshot. */
    private static void stop(PGConnection connection, CopyOut copy) throws SQLException {
        connection.cancelQuery();
        try {
            while (copy.isActive()) {
                copy.readFromCopy();
            }
        } catch (SQLException e) {
            if (!PostgresSource.QUERY_CANCELED.equals(e.getSQLState())) {
                throw e;
            }
        }
    }
}
