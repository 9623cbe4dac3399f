package dev.longshore.jdbc.mysql;

import java.sql.SQLException;

/** Rows in LOAD DATA's default format: tabs, line ends and backslashes. A large value streams through in blocks. */
final class LoadDataRows implements MysqlRows {
    private static final int FULL_ENOUGH = LoadDataPipe.BLOCK_BYTES * 3 / 4;

    private final LoadDataPipe pipe;
    private byte[] block;
    private int length;
    private int rows;
    private boolean inRow;

    LoadDataRows(LoadDataPipe pipe) {
        this.pipe = pipe;
        this.block = pipe.emptyBlock();
    }

    @Override
    public void nullField() {
        startField(2);
        block[length++] = '\\';
        block[length++] = 'N';
    }

    @Override
    public void plainField(byte[] bytes, int offset, int count) {
        startField(count);
        System.arraycopy(bytes, offset, block, length, count);
        length += count;
    }

    @Override
    public void textField(byte[] utf8, int offset, int count) {
        binaryField(utf8, offset, count);
    }

    @Override
    public void binaryField(byte[] bytes, int offset, int count) {
        startField(0);
        int end = offset + count;
        for (int at = offset; at < end; ) {
            room(2);
            byte[] into = block;
            int filled = length;
            for (int stop = at + Math.min(end - at, (into.length - filled) / 2); at < stop; at++) {
                byte each = bytes[at];
                if (each == '\\' || each == '\t' || each == '\n') {
                    into[filled++] = '\\';
                    each = each == '\t' ? (byte) 't' : each == '\n' ? (byte) 'n' : each;
                }
                into[filled++] = each;
            }
            length = filled;
        }
    }

    private void startField(int bytes) {
        room(bytes + 1);
        if (inRow) {
            block[length++] = '\t';
        }
        inRow = true;
    }

    private void room(int bytes) {
        if (block.length - length < bytes) {
            send(false);
        }
    }

    @Override
    public void endRow() throws SQLException {
        room(1);
        block[length++] = '\n';
        inRow = false;
        rows++;
        if (length >= FULL_ENOUGH || pipe.inRow()) {
            send(true);
            pipe.requireNoFailure();
        }
    }

    private void send(boolean endsRow) {
        pipe.send(block, length, rows, endsRow);
        block = pipe.emptyBlock();
        length = 0;
        rows = 0;
    }

    @Override
    public long finish() throws SQLException {
        return pipe.finish(block, length, rows);
    }

    @Override
    public void close() {
        pipe.close();
    }
}
