package dev.longshore.jdbc.postgres;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.SelectDialect;
import dev.longshore.spi.Column;
import dev.longshore.spi.NativeType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** The columns that a session meets in tables and results, and the casts with which their values are read. */
final class PostgresResults implements SelectDialect {
    private final Database database;
    private final PostgresTypes types;
    private final Map<NativeType, String> casts = new HashMap<>();

    PostgresResults(Database database) {
        this.database = database;
        this.types = new PostgresTypes(database);
    }

    /** For {@link Dialect#resultColumn}. */
    static Column resultColumn(Database database, ResultSetMetaData metadata, int index) throws SQLException {
        return new PostgresResults(database).computedColumn(database, metadata, index);
    }

    /** @param declared what {@code format_type} makes of the OID and the modifier */
    Column column(String name, long oid, int modifier, String declared, boolean nullable) throws SQLException {
        PostgresTypes.Carrier carrier = types.carrier(oid, modifier, declared);
        var nativeType = new NativeType(PostgresTypes.FAMILY, declared, carrier.encoding());
        if (!carrier.direct()) {
            casts.put(nativeType, "::" + carrier.sqlType());
        }
        return new Column(name, carrier.type(), nullable, nativeType);
    }

    @Override
    public Column computedColumn(Database same, ResultSetMetaData metadata, int index) throws SQLException {
        org.postgresql.core.Field field = field(metadata, index);
        long oid = Integer.toUnsignedLong(field.getOID());
        String declared = database.strings("SELECT pg_catalog.format_type(?::bigint::oid, ?)", oid, field.getMod())
                .get(0);
        return column(field.getColumnLabel(), oid, field.getMod(), declared, true);
    }

    /** The driver's public methods don't tell a type's modifier, on which passing values through undecoded depends. */
    private static org.postgresql.core.Field field(ResultSetMetaData metadata, int index) throws SQLException {
        try {
            java.lang.reflect.Method getField =
                    org.postgresql.jdbc.PgResultSetMetaData.class.getDeclaredMethod("getField", int.class);
            getField.setAccessible(true);
            return (org.postgresql.core.Field)
                    getField.invoke(metadata.unwrap(org.postgresql.jdbc.PgResultSetMetaData.class), index);
        } catch (ReflectiveOperationException e) {
            throw new SQLException("the driver can't describe a query's columns", e);
        }
    }

    /** The server sends constants with the other values, in types of its own that have the same names. */
    @Override
    public Column constantColumn(Column constant) {
        String declared = constant.nativeType().declared();
        return new Column(
                constant.name(), constant.type(), false, new NativeType(PostgresTypes.FAMILY, declared, declared));
    }

    @Override
    public String constant(Column column, String literal) {
        return literal + "::" + column.nativeType().declared();
    }

    @Override
    public String selected(Column column, String sql) {
        return sql + casts.getOrDefault(column.nativeType(), "");
    }
}
