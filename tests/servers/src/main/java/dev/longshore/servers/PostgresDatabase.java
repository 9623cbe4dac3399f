package dev.longshore.servers;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** One database of a test server, used as its superuser. Each call has a connection of its own. */
public record PostgresDatabase(PostgresServer server, String name) {
    /** The JDBC URL, without credentials. */
    public String url() {
        return "jdbc:postgresql://%s:%d/%s".formatted(server.host(), server.port(), name);
    }

    public String username() {
        return server.username();
    }

    public String password() {
        return server.password();
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), username(), password());
    }

    /** Runs each in turn, in autocommit. */
    public void execute(String... statements) {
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
    public List<String> query(String sql) {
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
    public String queryOne(String sql) {
        List<String> rows = query(sql);
        if (rows.size() != 1) {
            throw new IllegalStateException(rows.size() + " rows, not one, from: " + sql);
        }
        return rows.get(0);
    }

    public long queryLong(String sql) {
        return Long.parseLong(queryOne(sql));
    }

    /** The names of the tables in all of the user's schemas, sorted. */
    public List<String> tables() {
        return query(
                "SELECT tablename FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1");
    }

    /** The row count and a sum over every value, in any row order. The table is SQL: quote it if it needs that. */
    public String checksum(String table) {
        return queryOne("SELECT count(*), sum(('x' || left(md5(ROW(summed.*)::text), 16))::bit(64)::bigint) FROM "
                + table + " AS summed");
    }

    /** Runs pgbench to its end and returns what it printed: {@code pgbench("--initialize", "--scale=20")}. */
    public String pgbench(String... arguments) {
        return new Command(server.commandLine("pgbench", arguments))
                .environment("PGHOST", server.host())
                .environment("PGPORT", String.valueOf(server.port()))
                .environment("PGDATABASE", name)
                .environment("PGUSER", username())
                .environment("PGPASSWORD", password())
                .output();
    }
}
