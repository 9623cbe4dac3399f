package dev.longshore.servers;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** @param name the path of its file */
public record FirebirdDatabase(FirebirdServer server, String name) implements ServerDatabase {
    @Override
    public String url() {
        return "jdbc:firebird://" + server.address() + "/" + name;
    }

    @Override
    public String username() {
        return FirebirdServer.SUPERUSER;
    }

    @Override
    public String password() {
        return server.password();
    }

    @Override
    public Connection connect() throws SQLException {
        Properties properties = new Properties();
        properties.putAll(Map.of("user", username(), "password", password(), "encoding", "UTF8"));
        return server.driver().connect(url(), properties);
    }

    @Override
    public List<String> tables() {
        return query(
                "SELECT TRIM(RDB$RELATION_NAME) FROM RDB$RELATIONS WHERE RDB$SYSTEM_FLAG = 0 AND RDB$VIEW_BLR IS NULL ORDER BY 1");
    }

    @Override
    public String checksum(String table) {
        List<String> rows = query("SELECT * FROM " + table);
        return rows.size() + "|" + rows.stream().mapToLong(String::hashCode).sum();
    }
}
