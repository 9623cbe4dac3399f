package dev.longshore.jdbc.generic;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.ColumnType;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what a database does by having it do so. Metadata doesn't say which values a type keeps, and servers round
 * and replace in silence, so a doubtful value is sent through a CAST and compared.
 */
final class Trials {
    private static final List<String> ONE_ROW = List.of(
            "", " FROM RDB$DATABASE", " FROM DUAL", " FROM SYSIBM.SYSDUMMY1", " FROM (VALUES (0)) longshore_one");
    private static final int MOST_REMEMBERED = 1 << 16;

    private final Database database;
    private final String oneRow;
    private final Map<List<Object>, Boolean> remembered = new HashMap<>();

    Trials(Database database) throws SQLException {
        this.database = database;
        for (String from : ONE_ROW) {
            if (works(() -> database.numbers("SELECT 1" + from))) {
                oneRow = from;
                return;
            }
        }
        throw new SQLException("it takes none of the known forms of a SELECT without a table");
    }

    String oneRow(String values) {
        return "SELECT " + values + oneRow;
    }

    boolean hasSavepoints() throws SQLException {
        database.connection().setAutoCommit(false);
        try {
            return works(() -> database.execute(List.of(
                    "SAVEPOINT longshore_rows",
                    "ROLLBACK TO SAVEPOINT longshore_rows",
                    "RELEASE SAVEPOINT longshore_rows")));
        } finally {
            database.connection().rollback();
            database.connection().setAutoCommit(true);
        }
    }

    boolean keeps(String type, Object value) throws SQLException {
        List<Object> trial = List.of(type, value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value);
        Boolean kept = remembered.get(trial);
        if (kept == null) {
            List<Boolean> equal = new ArrayList<>();
            works(() -> equal.addAll(database.query(
                    oneRow("CAST(? AS " + type + ")"), row -> same(value, row.getObject(1, value.getClass())), value)));
            kept = equal.contains(true);
            if (remembered.size() < MOST_REMEMBERED) {
                remembered.put(trial, kept);
            }
        }
        return kept;
    }

    private static boolean same(Object sent, @Nullable Object back) {
        if (sent instanceof OffsetDateTime instant && back instanceof OffsetDateTime other) {
            return instant.isEqual(other);
        }
        // A type of fixed length pads.
        return (sent instanceof String text && back instanceof String other)
                ? other.startsWith(text) && other.substring(text.length()).isBlank()
                : Objects.deepEquals(sent, back);
    }

    /** How many decimal places of a second a type of this kind keeps; negative if not even whole seconds. */
    int fraction(String type, ColumnType.Kind kind) throws SQLException {
        int places = 9;
        for (; places >= 0; places--) {
            LocalDateTime time =
                    LocalDateTime.parse("2001-02-03T04:05:07" + (places == 0 ? "" : "." + "1".repeat(places)));
            if (keeps(
                    type,
                    kind == ColumnType.Kind.TIME
                            ? time.toLocalTime()
                            : kind == ColumnType.Kind.INSTANT ? time.atOffset(ZoneOffset.ofHours(2)) : time)) {
                break;
            }
        }
        return places;
    }

    private boolean works(Database.Action action) throws SQLException {
        try {
            action.run();
            return true;
        } catch (SQLException e) {
            if (database.reason(e) == Reason.CONNECTION_LOST) {
                throw e;
            }
            return false;
        }
    }
}
