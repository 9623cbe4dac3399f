package dev.longshore.jdbc.engine;

import dev.longshore.spi.Column;
import dev.longshore.spi.TableShape;
import java.sql.SQLException;
import java.util.Optional;

/** The SQL that {@link ColumnRanges} needs of a database, which must also have window functions. */
public interface RangeDialect {
    /** The expression that rows are sorted and compared by. {@code ORDER BY} and {@code <} must agree on it. */
    String comparable(Column column);

    /** An expression for a value's text, from which {@link #literal} gives back an equal value. */
    String text(Column column, String value);

    /** A constant that compares with the column as one of its own values would, in its collation. */
    String literal(Column column, String text);

    /**
     * An expression for a value's place on a line, as an exact decimal, and NULL for NaN and the infinities. Empty if
     * the type has an order but no distances.
     */
    Optional<String> position(Column column, String value);

    /** An expression for about how many bytes a row takes. It must be above 0, and fetch no large value. */
    String rowBytes(TableShape shape);

    /** Whether the error says that a type has no order. */
    boolean meansUnordered(SQLException error);

    /** A condition that about this fraction of all rows meet. */
    default String byChance(double fraction) {
        return "RAND() < " + fraction;
    }

    /** A query for the name and the definition of each view that a user's SQL might name. */
    default String viewsQuery() {
        return "SELECT TABLE_NAME, VIEW_DEFINITION FROM INFORMATION_SCHEMA.VIEWS WHERE TABLE_SCHEMA <> 'sys'";
    }

    /** A condition that no value meets which also lies in a range. */
    default String isNull(String value) {
        return value + " IS NULL";
    }
}
