package dev.longshore.jdbc.engine;

import dev.longshore.spi.Column;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;

/** What {@link SourceQuery} needs to know of a database. */
public interface SelectDialect {
    /** How a value of this column is selected, so that its reader gets all of it. */
    default String selected(Column column, String sql) {
        return sql;
    }

    /** A column of a user's query, or an expression's. */
    default Column computedColumn(Database database, ResultSetMetaData metadata, int index) throws SQLException {
        return database.dialect().resultColumn(database, metadata, index);
    }

    /** The user's SQL in a form in which a misspelt name is an error. */
    default String strict(String sql) {
        return sql;
    }

    /** Whether a column of dates can hold one that no calendar has. */
    default boolean keepsInvalidDates() {
        return false;
    }

    /** Whether a subquery's second column of one name silently gets another, by which a mask would miss it. */
    default boolean renamesNamesakes() {
        return false;
    }

    /** A constant's column, for a database that delivers constants itself. */
    default Column constantColumn(Column constant) {
        return constant;
    }

    /** How a constant of such a column is selected, given its text as a string literal. */
    default String constant(Column column, String literal) {
        return literal;
    }

    default TimeDialect times() {
        return new TimeDialect() {};
    }
}
