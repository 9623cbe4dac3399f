package dev.longshore.jdbc.engine;

import dev.longshore.spi.Column;
import dev.longshore.spi.TableShape;
import dev.longshore.spi.ValueWriter;
import java.sql.SQLException;
import java.util.Optional;

/** A database that {@link JdbcSource} reads through result sets. */
public interface SourceDialect extends Dialect {
    Optional<TableShape> shape(Database database, String table) throws SQLException;

    /** Makes the transaction that has just begun see all tables as of now. */
    void pinSnapshot(Database database) throws SQLException;

    /** @param index of the column in the result set, from 1 */
    default ColumnReader reader(Column column, int index, ValueWriter writer) {
        return ColumnReader.of(column.type(), index, writer);
    }
}
