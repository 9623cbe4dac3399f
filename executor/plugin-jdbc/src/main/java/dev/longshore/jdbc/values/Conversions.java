package dev.longshore.jdbc.values;

import dev.longshore.spi.ColumnType;
import dev.longshore.spi.ColumnType.Kind;
import dev.longshore.spi.ValueWriter;
import java.util.EnumSet;
import java.util.Set;
import java.util.UUID;

/** Which types can take which, and the writer that checks each value on its way into a column. */
public final class Conversions {
    private static final Set<Kind> NUMBERS = EnumSet.of(Kind.BOOLEAN, Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL);

    private Conversions() {}

    /** Whether some values of one kind fit the other. Whether each does is for {@link #into} to find. */
    public static boolean possible(Kind from, Kind to) {
        if (from == Kind.OTHER || to == Kind.OTHER) {
            return false;
        }
        return from == to
                || from == Kind.ANY
                || to == Kind.ANY
                || (NUMBERS.contains(from) && NUMBERS.contains(to))
                || (to == Kind.TEXT && from != Kind.BYTES)
                || (from == Kind.TEXT && to != Kind.BYTES && !NUMBERS.contains(to));
    }

    /** A writer that passes on only values that fit the type, through the encoder's methods for that type. */
    public static ValueWriter into(ColumnType type, ValueWriter encoder) {
        return switch (type.kind()) {
            case BOOLEAN -> new Numbers.ToBoolean(encoder);
            case INTEGER -> new Numbers.ToInteger(type.size(), encoder);
            case FLOAT -> new Numbers.ToFloat(type.size(), encoder);
            case DECIMAL -> new Numbers.ToDecimal(type.size(), type.scale(), encoder);
            case TEXT -> new Strings.ToText(type.size(), encoder);
            case BYTES -> new Strings.ToBytes(type.size(), encoder);
            case UUID -> new Strings.ToUuid(encoder);
            case DATE -> new Times.ToDate(encoder);
            case TIME -> new Times.ToTime(type.scale(), encoder);
            case TIMESTAMP -> new Times.ToTimestamp(type.scale(), encoder);
            case INSTANT -> new Times.ToInstant(type.scale(), encoder);
            case ANY, OTHER, SPAN, BITS -> encoder;
        };
    }
}
