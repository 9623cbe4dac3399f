package dev.longshore.jdbc.postgres;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.Layout;
import dev.longshore.protocol.Publication;
import dev.longshore.spi.BulkWriter;
import dev.longshore.spi.Feed;
import dev.longshore.spi.RowWriter;
import dev.longshore.spi.Sink;
import dev.longshore.spi.ValueWriter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Optional;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** One COPY FROM STDIN. It gathers what it is given, undecoded or as values, into large writes. */
final class CopySink implements Sink, RowWriter {
    /** Room for the longest numeric, which is the longest field that is built in place. */
    static final int BUFFER_BYTES = 128 << 10;

    private final Database database;
    private final Layout layout;
    private final CopyIn copy;
    private final byte[] bytes;
    private final ByteBuffer buffer;
    private boolean passingThrough;
    private boolean inRow;

    private CopySink(Database database, Layout layout, CopyIn copy, byte[] bytes) {
        this.database = database;
        this.layout = layout;
        this.copy = copy;
        this.bytes = bytes;
        this.buffer = ByteBuffer.wrap(bytes);
        buffer.put(BinaryCopy.HEADER.getBytes(StandardCharsets.ISO_8859_1));
    }

    /** @param bytes a buffer of {@link #BUFFER_BYTES} that is free for this call */
    static Publication fill(Database database, String table, Layout layout, Feed feed, byte[] bytes)
            throws SQLException {
        database.expectPromptAnswers();
        CopyIn copy = database.connection()
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY " + database.qualify(table) + " FROM STDIN (FORMAT binary)");
        try {
            CopySink sink = new CopySink(database, layout, copy, bytes);
            long read = feed.into(sink);
            if (!sink.passingThrough) {
                sink.room(Short.BYTES).putShort(BinaryCopy.TRAILER);
            }
            sink.flush();
            return new Publication(layout.name(), copy.endCopy(), read);
        } finally {
            if (copy.isActive()) {
                database.orBreak(copy::cancelCopy);
            }
        }
    }

    @Override
    public Optional<BulkWriter> bulk(String format) {
        if (!format.equals(BinaryCopy.FORMAT)
                || !IntStream.range(0, layout.columns().size()).allMatch(layout::verbatim)) {
            return Optional.empty();
        }
        // The source's stream brings its own header and trailer.
        passingThrough = true;
        buffer.clear();
        return Optional.of(this::append);
    }

    @Override
    public RowWriter rows() {
        return this;
    }

    @Override
    public ValueWriter column(int index) {
        return layout.writer(
                index,
                new CopyEncoder(this, layout.columns().get(index).column().type(), layout.verbatim(index)));
    }

    @Override
    public void endRow() {
        inRow = false;
    }

    /** Starts a field, and returns the buffer with room for its content. */
    ByteBuffer field(int length) {
        return startField(length).putInt(length);
    }

    void field(byte[] content, int offset, int length) {
        startField(0).putInt(length);
        append(content, offset, length);
    }

    void nullField() {
        startField(0).putInt(BinaryCopy.NULL_LENGTH);
    }

    private ByteBuffer startField(int contentBytes) {
        room(Short.BYTES + Integer.BYTES + contentBytes);
        if (!inRow) {
            inRow = true;
            buffer.putShort((short) layout.columns().size());
        }
        return buffer;
    }

    private void append(byte[] content, int offset, int length) {
        for (int done = 0; done < length; ) {
            int piece = Math.min(length - done, room(1).remaining());
            buffer.put(content, offset + done, piece);
            done += piece;
        }
    }

    private ByteBuffer room(int length) {
        if (buffer.remaining() < length) {
            flush();
        }
        return buffer;
    }

    private void flush() {
        try {
            copy.writeToCopy(bytes, 0, buffer.position());
        } catch (SQLException e) {
            throw database.failure("writing table " + layout.name(), e);
        }
        buffer.clear();
    }
}
