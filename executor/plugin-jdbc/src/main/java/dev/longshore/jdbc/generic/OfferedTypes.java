package dev.longshore.jdbc.generic;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.ColumnType.Kind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/** The types that a driver lists, and the nearest of them for a column. */
final class OfferedTypes {
    /** The longest text or bytes in a key that had no limit at the source. */
    private static final int KEY_LENGTH = 255;

    private static final int MOST_BYTES_PER_CHARACTER = 4;
    private static final String WIDEST_CHARACTER = "\uD83D\uDEA2";
    private static final int UUID_CHARACTERS = 36;

    private final Map<Integer, SqlType> byCode = new HashMap<>();
    private final Trials trials;
    private final SqlType text;
    private final SqlType longText;
    /** What a length must be multiplied by, since it may count bytes or UTF-16 units. */
    private final int unitsPerCharacter;

    OfferedTypes(Database database, Trials trials) throws SQLException {
        this.trials = trials;
        try (ResultSet rows = database.connection().getMetaData().getTypeInfo()) {
            while (rows.next()) {
                String name = rows.getString("TYPE_NAME");
                var type = new SqlType(
                        rows.getInt("DATA_TYPE"),
                        name,
                        (int) Math.max(0, Math.min(rows.getLong("PRECISION"), Integer.MAX_VALUE)),
                        0,
                        true);
                // A driver lists the closest type for a code first.
                if (name.matches("[\\w ]+") && !name.equalsIgnoreCase("xml")) {
                    byCode.putIfAbsent(type.code(), type);
                }
            }
        }
        text = required("text", Types.NVARCHAR, Types.VARCHAR);
        longText = required("long text", Types.NCLOB, Types.CLOB, Types.LONGNVARCHAR, Types.LONGVARCHAR);
        int units = 1;
        while (units < MOST_BYTES_PER_CHARACTER
                && !trials.keeps(text.sized(units, 0).declared(), WIDEST_CHARACTER)) {
            units *= 2;
        }
        unitsPerCharacter = units;
    }

    private SqlType required(String what, int... codes) throws SQLException {
        return first(codes).orElseThrow(() -> new SQLException("its driver lists no type for " + what));
    }

    private Optional<SqlType> first(int... codes) {
        return IntStream.of(codes)
                .filter(byCode::containsKey)
                .mapToObj(byCode::get)
                .findFirst();
    }

    SqlType longText() {
        return longText;
    }

    SqlType text(int characters) {
        boolean fits = characters > 0 && (long) characters * MOST_BYTES_PER_CHARACTER <= text.size();
        return fits ? text.sized(characters * unitsPerCharacter, 0) : longText;
    }

    /** Empty if none loses nothing. */
    Optional<SqlType> nearest(ColumnType type) {
        return switch (type.kind()) {
            case BOOLEAN ->
                first(Types.BOOLEAN, Types.BIT).map(found -> found.sized(1, 0)).or(() -> integer(Short.SIZE));
            case INTEGER -> integer(type.size());
            case FLOAT ->
                type.size() == Float.SIZE
                        ? first(Types.REAL, Types.FLOAT, Types.DOUBLE)
                        : first(Types.DOUBLE, Types.FLOAT)
                                .filter(found -> found.columnType().size() == Double.SIZE);
            case DECIMAL ->
                type.size() == 0
                        ? Optional.empty()
                        : decimal(
                                Math.max(type.scale(), type.size() - Math.min(0, type.scale())),
                                Math.max(0, type.scale()));
            case TEXT -> Optional.of(text(type.size()));
            case ANY -> Optional.of(longText);
            case UUID -> Optional.of(text(UUID_CHARACTERS));
            case BYTES -> first(Types.BLOB, Types.LONGVARBINARY).map(found -> found.sized(0, 0));
            case DATE -> first(Types.DATE);
            case TIME -> first(Types.TIME);
            case TIMESTAMP -> first(Types.TIMESTAMP);
            case INSTANT -> first(Types.TIMESTAMP_WITH_TIMEZONE);
            default -> Optional.empty();
        };
    }

    private Optional<SqlType> integer(int bits) {
        return (bits > 0 && bits <= Short.SIZE
                        ? first(Types.SMALLINT, Types.INTEGER)
                        : bits > 0 && bits <= Integer.SIZE ? first(Types.INTEGER) : first(Types.BIGINT))
                .or(() -> decimal(19, 0));
    }

    private Optional<SqlType> decimal(int digits, int scale) {
        return first(Types.NUMERIC, Types.DECIMAL)
                .filter(found -> digits <= found.size())
                .map(found -> found.sized(digits, scale));
    }

    /** Large objects can't be in a key. */
    Optional<SqlType> forKey(ColumnType type) {
        if (type.size() > 0 || (type.kind() != Kind.TEXT && type.kind() != Kind.BYTES)) {
            return Optional.empty();
        }
        return type.kind() == Kind.TEXT
                ? Optional.of(text(KEY_LENGTH))
                : first(Types.VARBINARY).map(found -> found.sized(KEY_LENGTH, 0));
    }

    /** About the most that a value takes within its row. */
    long rowBytes(ColumnType type) {
        return 2 * Long.BYTES
                + (type.kind() == Kind.TEXT ? (long) type.size() * MOST_BYTES_PER_CHARACTER / unitsPerCharacter : 0);
    }

    /** The type that a column's text is tried in, since not every database can cast to a large object. */
    String triedAs(String declared) throws SQLException {
        return trials.keeps(declared, "a") ? declared : text(1).declared();
    }
}
