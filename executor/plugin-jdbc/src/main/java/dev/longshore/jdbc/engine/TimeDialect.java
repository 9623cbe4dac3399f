package dev.longshore.jdbc.engine;

import dev.longshore.spi.ColumnType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.Optional;

/**
 * How an incremental load compares dates, timestamps and instants. Here a date stands for its midnight, and an instant
 * for its time in UTC. The defaults are standard SQL.
 */
public interface TimeDialect {
    DateTimeFormatter SQL_TIMESTAMP = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendLiteral(' ')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .toFormatter(Locale.ROOT);

    /** Whether times are commonly kept in columns of text. */
    default boolean keepsTimesAsText() {
        return false;
    }

    /** An expression that sorts as the times do. NULL makes every load read the row. */
    default String comparable(String value) {
        return value;
    }

    /** The source's clock, as an instant or else as a timestamp. */
    default String now(ColumnType.Kind kind) {
        return kind == ColumnType.Kind.INSTANT ? "CURRENT_TIMESTAMP" : "LOCALTIMESTAMP";
    }

    default String constant(ColumnType.Kind kind, LocalDateTime time) {
        if (kind == ColumnType.Kind.DATE) {
            return "DATE '" + time.toLocalDate() + "'";
        }
        return kind == ColumnType.Kind.INSTANT
                ? "TIMESTAMP WITH TIME ZONE '" + SQL_TIMESTAMP.format(time) + "+00:00'"
                : "TIMESTAMP '" + SQL_TIMESTAMP.format(time) + "'";
    }

    /** How a time is selected for {@link #read}. */
    default String selected(String time) {
        return time;
    }

    default Optional<LocalDateTime> read(ResultSet row, int index, ColumnType.Kind kind) throws SQLException {
        if (kind == ColumnType.Kind.DATE) {
            return Optional.ofNullable(row.getObject(index, LocalDate.class)).map(LocalDate::atStartOfDay);
        }
        return kind == ColumnType.Kind.INSTANT
                ? Optional.ofNullable(row.getObject(index, OffsetDateTime.class))
                        .map(instant ->
                                instant.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime())
                : Optional.ofNullable(row.getObject(index, LocalDateTime.class));
    }
}
