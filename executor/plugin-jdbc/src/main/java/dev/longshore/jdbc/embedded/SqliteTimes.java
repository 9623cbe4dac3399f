package dev.longshore.jdbc.embedded;

import dev.longshore.jdbc.engine.TimeDialect;
import dev.longshore.spi.ColumnType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Optional;

/**
 * SQLite keeps a time as text with a T or a space and with or without an offset, as seconds since 1970, or as a Julian
 * day. These don't sort alike, so all are compared as milliseconds since 1970.
 */
final class SqliteTimes implements TimeDialect {
    @Override
    public boolean keepsTimesAsText() {
        return true;
    }

    @Override
    public String comparable(String value) {
        return "CAST(round(unixepoch(" + value + ", 'auto', 'subsec') * 1000) AS INTEGER)";
    }

    @Override
    public String now(ColumnType.Kind kind) {
        return comparable("'now'");
    }

    @Override
    public String constant(ColumnType.Kind kind, LocalDateTime time) {
        LocalDateTime start = kind == ColumnType.Kind.DATE ? time.toLocalDate().atStartOfDay() : time;
        return Long.toString(start.toInstant(ZoneOffset.UTC).toEpochMilli());
    }

    @Override
    public Optional<LocalDateTime> read(ResultSet row, int index, ColumnType.Kind kind) throws SQLException {
        long millis = row.getLong(index);
        return row.wasNull()
                ? Optional.empty()
                : Optional.of(LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC));
    }
}
