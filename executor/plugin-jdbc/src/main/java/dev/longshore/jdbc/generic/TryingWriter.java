package dev.longshore.jdbc.generic;

import dev.longshore.jdbc.engine.BatchInsert;
import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.ParameterWriter;
import dev.longshore.spi.Column;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.UnfitValueException;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.BitSet;

/** Binds a value, unless it is of a sort that databases change and a {@linkplain Trials trial} shows that this one does. */
final class TryingWriter extends ParameterWriter {
    /** Outside these, databases differ in their range or their calendar. */
    private static final long FIRST_SAFE_DAY = LocalDate.of(1900, 1, 1).toEpochDay();

    private static final long LAST_SAFE_DAY = LocalDate.of(9999, 12, 30).toEpochDay();
    private static final long SECONDS_PER_DAY = Duration.ofDays(1).toSeconds();

    private final Database database;
    private final Trials trials;
    private final OfferedTypes types;
    private final Column column;
    private final BitSet keptCharacters = new BitSet();

    TryingWriter(BatchInsert batch, int index, Database database, Trials trials, OfferedTypes types) {
        super(batch, index);
        this.database = database;
        this.trials = trials;
        this.types = types;
        this.column = batch.targetColumn(index);
        keptCharacters.set(' ', '~' + 1);
    }

    @Override
    public void writeText(String value) {
        if (value.isEmpty()) {
            require(value, "empty text");
        }
        for (int at = 0; at < value.length(); ) {
            int character = value.codePointAt(at);
            if (!keptCharacters.get(character)) {
                require(Character.toString(character), "a character outside the target's character set");
                keptCharacters.set(character);
            }
            at += Character.charCount(character);
        }
        super.writeText(value);
    }

    @Override
    public void writeBytes(byte[] bytes, int offset, int length) {
        if (column.nativeType().encoding().endsWith(" " + Types.BINARY)
                && length != column.type().size()) {
            throw new UnfitValueException("fewer than " + column.type().size() + " bytes");
        }
        if (length == 0) {
            require(new byte[0], "empty binary data");
        }
        super.writeBytes(bytes, offset, length);
    }

    @Override
    public void writeDouble(double value) {
        double size = Math.abs(value);
        boolean ordinary = (size >= Float.MIN_NORMAL && size <= Float.MAX_VALUE) || Double.compare(value, 0.0) == 0;
        if (!ordinary && column.type().kind() == ColumnType.Kind.FLOAT) {
            require(
                    value,
                    Double.isFinite(value)
                            ? "a negative zero or a very large or small number"
                            : Double.toString(value));
        }
        super.writeDouble(value);
    }

    @Override
    public void writeDate(long epochDay) {
        if (doubtful(epochDay)) {
            require(LocalDate.ofEpochDay(epochDay), "a very early or late date");
        }
        super.writeDate(epochDay);
    }

    @Override
    public void writeTimestamp(long epochSecond, int nano) {
        if (doubtful(epochSecond / SECONDS_PER_DAY)) {
            require(LocalDateTime.ofEpochSecond(epochSecond, nano, ZoneOffset.UTC), "a very early or late time");
        }
        super.writeTimestamp(epochSecond, nano);
    }

    @Override
    public void writeInstant(long epochSecond, int nano, int offsetSeconds) {
        if (doubtful(epochSecond / SECONDS_PER_DAY) || offsetSeconds % 60 != 0) {
            require(
                    Instant.ofEpochSecond(epochSecond, nano).atOffset(ZoneOffset.ofTotalSeconds(offsetSeconds)),
                    "a very early or late time");
        }
        super.writeInstant(epochSecond, nano, offsetSeconds);
    }

    private static boolean doubtful(long epochDay) {
        return epochDay <= FIRST_SAFE_DAY || epochDay >= LAST_SAFE_DAY;
    }

    private void require(Object value, String sort) {
        String declared = column.nativeType().declared();
        try {
            if (!trials.keeps(value instanceof String ? types.triedAs(declared) : declared, value)) {
                throw new UnfitValueException(sort);
            }
        } catch (SQLException e) {
            throw database.failure("trying a value of column " + column.name(), e);
        }
    }
}
