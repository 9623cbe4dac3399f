package dev.longshore.jdbc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Comparator;
import org.mariadb.jdbc.client.ColumnDecoder;
import org.mariadb.jdbc.client.Context;
import org.mariadb.jdbc.client.ReadableByteBuf;
import org.mariadb.jdbc.client.socket.Writer;
import org.mariadb.jdbc.client.util.MutableInt;
import org.mariadb.jdbc.plugin.Codec;

/**
 * The driver's plugin that shows a field where it lies in the row's packet. Its own getters would copy each value, and
 * take dates through the JVM's time zone.
 */
public final class MysqlFieldCodec implements Codec<MysqlFieldCodec.Field> {
    /** A value in the server's text form. It is valid until the next row. */
    @SuppressWarnings("ArrayRecordComponent") // A view, never compared.
    public record Field(byte[] bytes, int offset, int length) {
        int end() {
            return offset + length;
        }

        String text() {
            return new String(bytes, offset, length, UTF_8);
        }
    }

    /** The driver asks its codecs in turn for each value, which took a sixth of a read while this one came last. */
    static synchronized void putFirst(Connection connection) throws SQLException {
        Codec<?>[] codecs = connection
                .unwrap(org.mariadb.jdbc.Connection.class)
                .getContext()
                .getConf()
                .codecs();
        Arrays.sort(codecs, Comparator.comparing(codec -> !(codec instanceof MysqlFieldCodec)));
    }

    @Override
    public String className() {
        return Field.class.getName();
    }

    @Override
    public boolean canDecode(ColumnDecoder column, Class<?> type) {
        return type == Field.class;
    }

    @Override
    public Field decodeText(
            ReadableByteBuf row, MutableInt length, ColumnDecoder column, Calendar calendar, Context context) {
        Field field = new Field(row.buf(), row.pos(), length.get());
        row.skip(length.get());
        return field;
    }

    @Override
    public Field decodeBinary(
            ReadableByteBuf row, MutableInt length, ColumnDecoder column, Calendar calendar, Context context)
            throws SQLDataException {
        throw new SQLDataException("rows are read in the text protocol, so remove useServerPrepStmts from the URL");
    }

    @Override
    public boolean canEncode(Object value) {
        return false;
    }

    @Override
    public void encodeText(Writer out, Context context, Field value, Calendar calendar, Long length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public int getApproximateTextProtocolLength(Field value, Long length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void encodeBinary(Writer out, Context context, Field value, Calendar calendar, Long length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public int getBinaryEncodeType() {
        throw new UnsupportedOperationException();
    }
}
