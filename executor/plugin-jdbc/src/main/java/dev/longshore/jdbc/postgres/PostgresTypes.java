package dev.longshore.jdbc.postgres;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.TargetColumn;
import dev.longshore.spi.Column;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.ColumnType.Kind;
import dev.longshore.spi.NativeType;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** Works out how each PostgreSQL type travels. One session owns it, and asks about each of its user's types once. */
final class PostgresTypes {
    static final String FAMILY = "postgresql";
    static final int BOOL = 16;
    static final int BYTEA = 17;
    static final int NAME = 19;
    static final int INT8 = 20;
    static final int INT2 = 21;
    static final int INT4 = 23;
    static final int TEXT = 25;
    static final int JSON = 114;
    static final int FLOAT4 = 700;
    static final int FLOAT8 = 701;
    static final int BPCHAR = 1042;
    static final int VARCHAR = 1043;
    static final int DATE = 1082;
    static final int TIME = 1083;
    static final int TIMESTAMP = 1114;
    static final int TIMESTAMPTZ = 1184;
    static final int INTERVAL = 1186;
    static final int BIT = 1560;
    static final int VARBIT = 1562;
    static final int NUMERIC = 1700;
    static final int UUID = 2950;
    static final int JSONB = 3802;
    static final int MAX_SECOND_DIGITS = 6;

    /** Below this, a type has the same OID on every server. */
    private static final long FIRST_LOCAL_OID = 10_000;
    /** Types whose binary form is an OID of one database, or that have none. */
    private static final Pattern ONLY_AS_TEXT =
            Pattern.compile("(reg[a-z]+|aclitem|pg_(?!lsn|snapshot)\\w+|gtsvector)(\\[])?");

    private static final String ENUM = "e";
    private static final String DOMAIN = "d";
    private static final String ARRAY = "a";
    private static final String AS_TEXT = "text of ";
    private static final int MODIFIER_HEADER = 4;

    /** The upper half of an interval's modifier has a bit for each of its fields. */
    private static final int HOUR_TO_SECOND = 0x1C00;

    /**
     * The built-in type whose binary form carries a column's values.
     *
     * @param encoding that type's name, or {@code text of} and the name of a type that travels as its text
     * @param direct whether the column's own binary form is that one, so that no cast is needed
     */
    record Carrier(ColumnType type, String encoding, boolean direct) {
        String sqlType() {
            return travelsAsText(encoding) ? "text" : encoding;
        }
    }

    private final Database database;
    private final Map<List<Long>, Carrier> localTypes = new HashMap<>();

    PostgresTypes(Database database) {
        this.database = database;
    }

    static boolean travelsAsText(String encoding) {
        return encoding.startsWith(AS_TEXT);
    }

    /** @param declared what {@code format_type} makes of the OID and the modifier */
    Carrier carrier(long oid, int modifier, String declared) throws SQLException {
        if (oid < FIRST_LOCAL_OID) {
            return ONLY_AS_TEXT.matcher(declared).matches()
                    ? asText(declared)
                    : new Carrier(builtIn((int) oid, modifier), declared, true);
        }
        List<Long> key = List.of(oid, (long) modifier);
        Carrier carrier = localTypes.get(key);
        if (carrier == null) {
            carrier = local(oid, modifier, declared);
            localTypes.put(key, carrier);
        }
        return carrier;
    }

    private Carrier local(long oid, int modifier, String declared) throws SQLException {
        record Definition(String category, long inner, int innerModifier, String innerName, String name) {}
        Definition type = database.query(
                        """
                        SELECT CASE WHEN typtype = 'b' AND typcategory = 'A' AND typelem <> 0 THEN 'a' ELSE typtype::text END, i.oid, i.modifier,
                          format_type(i.oid, i.modifier), typname
                        FROM pg_catalog.pg_type, LATERAL (SELECT CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
                          CASE typtype WHEN 'd' THEN typtypmod ELSE ? END) i(oid, modifier)
                        WHERE pg_type.oid = ?::bigint::oid""",
                        row -> new Definition(
                                row.getString(1), row.getLong(2), row.getInt(3), row.getString(4), row.getString(5)),
                        modifier,
                        oid)
                .get(0);
        if (type.category().equals(ENUM)) {
            return new Carrier(ColumnType.of(Kind.TEXT), "text", true);
        }
        if (type.category().equals(DOMAIN)) {
            return carrier(type.inner(), type.innerModifier(), type.innerName());
        }
        if (type.category().equals(ARRAY)) {
            // An array's binary form holds its element's OID, so it is cast to an array of a built-in type.
            Carrier element = carrier(type.inner(), type.innerModifier(), type.innerName());
            if (element.direct() && !element.encoding().endsWith("[]")) {
                return new Carrier(ColumnType.NOTATION, element.encoding() + "[]", false);
            }
        }
        // Without its schema, which may differ between the two ends.
        return asText(type.name() + (modifier < 0 ? "" : declared.replaceFirst("^[^(]*", "")));
    }

    private static Carrier asText(String name) {
        return new Carrier(ColumnType.NOTATION, AS_TEXT + name, false);
    }

    private static ColumnType builtIn(int oid, int modifier) {
        int secondDigits = modifier < 0 ? MAX_SECOND_DIGITS : modifier;
        int size = Math.max(0, modifier - MODIFIER_HEADER);
        return switch (oid) {
            case BOOL -> ColumnType.of(Kind.BOOLEAN);
            case INT2 -> ColumnType.sized(Kind.INTEGER, Short.SIZE);
            case INT4 -> ColumnType.sized(Kind.INTEGER, Integer.SIZE);
            case INT8 -> ColumnType.sized(Kind.INTEGER, Long.SIZE);
            case FLOAT4 -> ColumnType.sized(Kind.FLOAT, Float.SIZE);
            case FLOAT8 -> ColumnType.sized(Kind.FLOAT, Double.SIZE);
            // The scale is the low 11 bits, and signed.
            case NUMERIC -> new ColumnType(Kind.DECIMAL, size >> 16, size << 21 >> 21);
            case TEXT, NAME, JSON, JSONB, VARCHAR, BPCHAR -> ColumnType.sized(Kind.TEXT, size);
            case BYTEA -> ColumnType.of(Kind.BYTES);
            case DATE -> ColumnType.of(Kind.DATE);
            case TIME -> new ColumnType(Kind.TIME, 0, secondDigits);
            case TIMESTAMP -> new ColumnType(Kind.TIMESTAMP, 0, secondDigits);
            case TIMESTAMPTZ -> new ColumnType(Kind.INSTANT, 0, secondDigits);
            case UUID -> ColumnType.of(Kind.UUID);
            case BIT, VARBIT -> ColumnType.sized(Kind.BITS, oid == BIT ? Math.max(0, modifier) : 0);
            case INTERVAL ->
                modifier >> Short.SIZE == HOUR_TO_SECOND
                        ? new ColumnType(Kind.SPAN, 0, Math.min(modifier & 0xFFFF, MAX_SECOND_DIGITS))
                        : ColumnType.NOTATION;
            default -> ColumnType.NOTATION;
        };
    }

    /** The column of a new table, for a column of another kind of database. */
    static Optional<TargetColumn> nearest(Column source) {
        ColumnType from = source.type();
        int seconds = Math.min(from.scale(), MAX_SECOND_DIGITS);
        String digits = seconds == MAX_SECOND_DIGITS ? "" : "(" + seconds + ")";
        ColumnType temporal = new ColumnType(from.kind(), 0, seconds);
        ColumnType unlimited = ColumnType.of(from.kind());
        return switch (from.kind()) {
            case BOOLEAN -> created(source, from, "boolean");
            case INTEGER ->
                from.size() <= Short.SIZE
                        ? created(source, ColumnType.sized(Kind.INTEGER, Short.SIZE), "smallint")
                        : from.size() <= Integer.SIZE
                                ? created(source, ColumnType.sized(Kind.INTEGER, Integer.SIZE), "integer")
                                : created(source, ColumnType.sized(Kind.INTEGER, Long.SIZE), "bigint");
            case FLOAT -> created(source, from, from.size() == Float.SIZE ? "real" : "double precision");
            case DECIMAL ->
                from.size() == 0 || from.size() > 1000 || from.scale() < 0 || from.scale() > from.size()
                        ? created(source, unlimited, "numeric")
                        : created(source, from, "numeric(" + from.size() + "," + from.scale() + ")");
            case TEXT, ANY ->
                from.size() == 0 || from.size() > 10 << 20
                        ? created(source, ColumnType.of(Kind.TEXT), isJson(source) ? "json" : "text")
                        : created(source, from, "character varying(" + from.size() + ")");
            case BYTES -> created(source, unlimited, "bytea");
            case DATE -> created(source, from, "date");
            case TIME -> created(source, temporal, "time" + digits + " without time zone");
            case TIMESTAMP -> created(source, temporal, "timestamp" + digits + " without time zone");
            case INSTANT -> created(source, temporal, "timestamp" + digits + " with time zone");
            case UUID -> created(source, from, "uuid");
            case SPAN -> created(source, temporal, "interval hour to second" + digits);
            case BITS -> created(source, from, from.size() == 0 ? "bit varying" : "bit(" + from.size() + ")");
            case OTHER -> Optional.empty();
        };
    }

    /** It gets {@code json}, which keeps a document's text. */
    private static boolean isJson(Column source) {
        return source.type().kind() == Kind.TEXT
                && source.nativeType().declared().equalsIgnoreCase("json");
    }

    static Optional<TargetColumn> created(Column source, ColumnType type, String builtIn) {
        return Optional.of(TargetColumn.created(source, type, new NativeType(FAMILY, builtIn, builtIn)));
    }
}
