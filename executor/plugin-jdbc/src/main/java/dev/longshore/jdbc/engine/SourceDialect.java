package dev.longshore.jdbc.engine;

import dev.longshore.spi.Blueprint;
import dev.longshore.spi.Column;
import dev.longshore.spi.TableShape;
import dev.longshore.spi.ValueWriter;
import java.sql.SQLException;
import java.util.Optional;
import java.util.OptionalLong;

/** A database that {@link JdbcSource} reads through result sets. */
public interface SourceDialect extends Dialect {
    Optional<TableShape> shape(Database database, String table) throws SQLException;

    /** Makes the transaction that has just begun see all tables as of now. */
    void pinSnapshot(Database database) throws SQLException;

    /** @param index of the column in the result set, from 1 */
    default ColumnReader reader(Column column, int index, ValueWriter writer) {
        return ColumnReader.of(column.type(), index, writer);
    }

    /** How a value of this column is selected, so that {@link #reader} gets all of it. */
    default String selected(Column column, String sql) {
        return sql;
    }

    /** Present if a table can be cut into ranges of a column. */
    default Optional<RangeDialect> ranges(Database database) {
        return Optional.empty();
    }

    /** By the catalog; empty if the rows must be counted. */
    default OptionalLong estimateBytes(Database database, String table) throws SQLException {
        return OptionalLong.empty();
    }

    /** What makes the driver stream a result; 0 if it does so by itself. */
    default int fetchSize() {
        return 0;
    }

    default Blueprint blueprint(Database database, String table) throws SQLException {
        return Blueprint.NONE;
    }
}
