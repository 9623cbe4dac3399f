package dev.longshore.servers;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** One database of a MySQL or MariaDB test server. */
public record MysqlDatabase(MysqlServer server, String name) implements ServerDatabase {
    @Override
    public String url() {
        return "jdbc:%s://%s:%d/%s".formatted(server.flavor().scheme(), server.host(), server.port(), name);
    }

    @Override
    public String username() {
        return server.username();
    }

    @Override
    public String password() {
        return server.password();
    }

    /** A connection on which one call may hold several statements. */
    @Override
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:mariadb://%s:%d/%s?allowPublicKeyRetrieval=true&allowMultiQueries=true&sslMode=%s"
                        .formatted(server.host(), server.port(), name, server.requiresTls() ? "trust" : "disable"),
                username(),
                password());
    }

    @Override
    public List<String> tables() {
        return query("SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE()"
                + " AND table_type <> 'VIEW' ORDER BY CAST(table_name AS BINARY)");
    }

    @Override
    public String checksum(String table) {
        List<String> values = new ArrayList<>();
        for (String column : query("SHOW COLUMNS FROM " + table)) {
            String quoted = "`" + column.substring(0, column.indexOf('|')).replace("`", "``") + "`";
            values.add("IFNULL(HEX(CAST(" + quoted + " AS BINARY)), '-')");
        }
        return queryOne(
                "SELECT count(*), sum(CAST(CONV(LEFT(SHA2(CONCAT_WS(',', %s), 256), 15), 16, 10) AS UNSIGNED)) FROM %s"
                        .formatted(String.join(", ", values), table));
    }
}
