package dev.longshore.jdbc;

import dev.longshore.protocol.Endpoint;
import dev.longshore.protocol.Timeouts;
import dev.longshore.servers.MysqlServer;
import dev.longshore.servers.PostgresServer;
import dev.longshore.servers.ServerDatabase;
import dev.longshore.spi.Credentials;
import dev.longshore.spi.SessionSettings;
import dev.longshore.spi.Source;
import dev.longshore.spi.Target;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A fresh database of one kind. Names are quoted in lower case, so that one SQL text suits all of them. */
record TestDatabase(String url, Optional<Credentials> credentials) {
    static final String OWNER = "0123456789ab";

    enum Engine {
        POSTGRES_15,
        POSTGRES_18,
        H2,
        SQLITE,
        DUCKDB,
        MARIADB,
        MYSQL;

        boolean mysql() {
            return this == MARIADB || this == MYSQL;
        }

        /** DuckDB's foreign keys have no actions. */
        String onDeleteCascade() {
            return this == DUCKDB ? "" : " ON DELETE CASCADE";
        }

        boolean transactionalDdl() {
            return !mysql() && this != H2;
        }

        /** What makes an INTEGER PRIMARY KEY count by itself. */
        String identity(TestDatabase database) {
            if (this == DUCKDB) {
                database.execute("CREATE SEQUENCE ids");
                return "DEFAULT nextval('ids')";
            }
            return this == SQLITE ? "" : mysql() ? "AUTO_INCREMENT" : "GENERATED ALWAYS AS IDENTITY";
        }

        /** All, or those that the property {@code engines} lists. */
        static Stream<Engine> chosen() {
            String listed = System.getProperty("engines", "");
            return listed.isEmpty()
                    ? Stream.of(values())
                    : Stream.of(listed.split(",")).map(Engine::valueOf);
        }

        TestDatabase create(Path folder) {
            Path file = folder.resolve(UUID.randomUUID().toString());
            return switch (this) {
                case POSTGRES_15 -> of(PostgresServer.shared(15).createDatabase());
                case POSTGRES_18 -> of(PostgresServer.shared(18).createDatabase());
                case MARIADB ->
                    of(MysqlServer.shared(MysqlServer.Flavor.MARIADB).createDatabase());
                case MYSQL -> of(MysqlServer.shared(MysqlServer.Flavor.MYSQL).createDatabase());
                case H2 ->
                    new TestDatabase(
                            "jdbc:h2:mem:" + file.getFileName() + ";DB_CLOSE_DELAY=-1;DATABASE_TO_UPPER=FALSE",
                            Optional.empty());
                case DUCKDB -> new TestDatabase(DuckdbUrls.open(file), Optional.empty());
                case SQLITE -> new TestDatabase("jdbc:sqlite:" + file, Optional.empty());
            };
        }
    }

    static TestDatabase of(ServerDatabase database) {
        return new TestDatabase(database.url(), Optional.of(new Credentials(database.username(), database.password())));
    }

    TestDatabase as(String username, String password) {
        return new TestDatabase(url, Optional.of(new Credentials(username, password)));
    }

    SessionSettings settings(String field, String owner, Duration timeout) {
        return settings(field, owner, timeout, Timeouts.NONE);
    }

    SessionSettings settings(String field, Timeouts patience) {
        return settings(field, OWNER, Duration.ofMinutes(1), patience);
    }

    private SessionSettings settings(String field, String owner, Duration timeout, Timeouts patience) {
        return new SessionSettings(
                new Endpoint(field, url, "", Optional.empty(), Map.of()),
                credentials,
                owner,
                "longshore/test/" + owner,
                timeout,
                patience,
                Map.of());
    }

    Source source() {
        return new JdbcPlugin().openSource(settings("source", OWNER, Duration.ofMinutes(1)));
    }

    Target target() {
        return target(OWNER);
    }

    Target target(String owner) {
        return new JdbcPlugin().openTarget(settings("target", owner, Duration.ofMinutes(1)));
    }

    private boolean mysql() {
        return url.matches("jdbc:(mysql|mariadb):.*");
    }

    Connection connect() throws SQLException {
        if (mysql()) {
            return DriverManager.getConnection(
                    url.replace("jdbc:mysql:", "jdbc:mariadb:")
                            + "?allowPublicKeyRetrieval=true&allowMultiQueries=true&sessionVariables=sql_mode='ANSI_QUOTES,STRICT_ALL_TABLES',time_zone='+00:00'&forceConnectionTimeZoneToSession=false",
                    credentials.orElseThrow().username(),
                    credentials.orElseThrow().password());
        }
        return credentials.isEmpty()
                ? DriverManager.getConnection(url)
                : DriverManager.getConnection(
                        url, credentials.get().username(), credentials.get().password());
    }

    TestDatabase execute(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
            return this;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    List<String> query(String sql) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> values = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    values.add(String.valueOf(result.getString(i)));
                }
                rows.add(String.join("|", values));
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Longshore's own among them. */
    List<String> tables() {
        return query(
                url.startsWith("jdbc:sqlite:")
                        ? "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1"
                        : "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE lower(TABLE_SCHEMA) = "
                                + (mysql() ? "DATABASE()" : url.startsWith("jdbc:duckdb:") ? "'main'" : "'public'")
                                + " AND TABLE_TYPE = 'BASE TABLE' ORDER BY 1");
    }
}
