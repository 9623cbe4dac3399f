package dev.longshore.servers;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** One database of a test server, used as its superuser. Each call has a connection of its own. */
public interface ServerDatabase {
    String name();

    /** The JDBC URL, without credentials. */
    String url();

    String username();

    String password();

    /** The names of the user's tables, sorted. */
    List<String> tables();

    /** The row count and a sum over every value, in any row order. The table is SQL: quote it if it needs that. */
    String checksum(String table);

    default Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), username(), password());
    }

    /** Runs each in turn, in autocommit. */
    default void execute(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /** The rows as text, with {@code |} between columns and {@code null} for NULL. */
    default List<String> query(String sql) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> values = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    values.add(String.valueOf(result.getString(column)));
                }
                rows.add(String.join("|", values));
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage() + " in: " + sql, e);
        }
    }

    /** The only row of a query, as text. */
    default String queryOne(String sql) {
        List<String> rows = query(sql);
        if (rows.size() != 1) {
            throw new IllegalStateException(rows.size() + " rows, not one, from: " + sql);
        }
        return rows.get(0);
    }

    default long queryLong(String sql) {
        return Long.parseLong(queryOne(sql));
    }
}
