package dev.longshore.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.servers.MysqlServer;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import dev.longshore.servers.ServerDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A fresh source of one kind, from which the command loads into PostgreSQL. */
record TestSource(Kind kind, String url, Optional<ServerDatabase> server, PostgresDatabase target) {
    enum Kind {
        POSTGRES,
        MARIADB,
        MYSQL,
        H2,
        SQLITE,
        DUCKDB;

        TestSource create(Path folder) {
            PostgresDatabase target = PostgresServer.shared(15).createDatabase();
            Path file = folder.resolve("source");
            return switch (this) {
                case POSTGRES -> on(PostgresServer.shared(15).createDatabase(), target);
                case MARIADB ->
                    on(MysqlServer.shared(MysqlServer.Flavor.MARIADB).createDatabase(), target);
                case MYSQL -> on(MysqlServer.shared(MysqlServer.Flavor.MYSQL).createDatabase(), target);
                case H2 ->
                    new TestSource(
                            this,
                            "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;DATABASE_TO_LOWER=TRUE",
                            Optional.empty(),
                            target);
                case SQLITE -> new TestSource(this, "jdbc:sqlite:" + file, Optional.empty(), target);
                case DUCKDB -> new TestSource(this, "jdbc:duckdb:" + file + ".duckdb", Optional.empty(), target);
            };
        }

        private TestSource on(ServerDatabase database, PostgresDatabase target) {
            return new TestSource(this, database.url(), Optional.of(database), target);
        }

        boolean isMysql() {
            return this == MARIADB || this == MYSQL;
        }
    }

    /** Double quotes are written as the source's own. */
    TestSource execute(String... statements) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(kind.isMysql() ? sql.replace('"', '`') : sql);
            }
        }
        return this;
    }

    Connection connect() throws SQLException {
        return server.isPresent() ? server.get().connect() : DriverManager.getConnection(url);
    }

    /** @param spec the fields after source and target, in block style */
    Invocation invoke(String command, String spec, String... options) {
        return invokeIn("", command, spec, options);
    }

    private Invocation invokeIn(String schema, String command, String spec, String... options) {
        String manifest = """
                {apiVersion: v1, kind: Secret, metadata: {name: reader}, stringData: {username: "%s", password: "%s"}}
                ---
                {apiVersion: v1, kind: Secret, metadata: {name: writer}, stringData: {username: "%s", password: "%s"}}
                ---
                apiVersion: longshore.dev/v1
                kind: LoadJob
                metadata: {name: shop}
                spec:
                  source: {url: "%s", maxConnections: 3, allowReadLock: true, schema: "%s"%s}
                  target: {url: "%s", secretRef: {name: writer}}
                """.formatted(
                        server.map(ServerDatabase::username).orElse(""),
                        server.map(ServerDatabase::password).orElse(""),
                        target.username(),
                        target.password(),
                        url,
                        schema,
                        server.isEmpty() ? "" : ", secretRef: {name: reader}",
                        target.url());
        return Invocation.of(
                "---\n" + manifest + spec.indent(2),
                Stream.concat(Stream.of(command, "-f", "-"), Stream.of(options)).toArray(String[]::new));
    }

    /** Returns the rows that the job counted. */
    long load(String spec) throws IOException {
        return load(spec, "");
    }

    long load(String spec, String schema) throws IOException {
        Invocation run = invokeIn(schema, "run", spec, "-o", "json");
        assertThat(run.status()).as(run.err()).isZero();
        return run.json().at("/status/progress/rows").asLong();
    }

    /** The reason for each table's connections and splits. */
    Map<String, String> plan(String spec) throws IOException {
        Invocation plan = invoke("plan", spec, "-o", "json");
        assertThat(plan.status()).as(plan.err()).isZero();
        Map<String, String> why = new HashMap<>();
        plan.json()
                .at("/status/tables")
                .forEach(table ->
                        why.put(table.get("name").asText(), table.get("why").asText()));
        return why;
    }

    /** A target table's columns in order, each with its type. */
    List<String> columns(String table) {
        return target.query(
                "SELECT attname || ' ' || format_type(atttypid, atttypmod) FROM pg_attribute WHERE attnum > 0"
                        + " AND attrelid = quote_ident('" + table + "')::regclass ORDER BY attnum");
    }

    List<String> key(String table) {
        return target.query(
                "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'p' AND conrelid = quote_ident('"
                        + table + "')::regclass");
    }
}
