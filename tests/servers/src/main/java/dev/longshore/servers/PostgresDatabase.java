package dev.longshore.servers;

import java.util.List;

/** One database of a PostgreSQL test server. */
public record PostgresDatabase(PostgresServer server, String name) implements ServerDatabase {
    @Override
    public String url() {
        return "jdbc:postgresql://%s:%d/%s".formatted(server.host(), server.port(), name);
    }

    @Override
    public String username() {
        return server.username();
    }

    @Override
    public String password() {
        return server.password();
    }

    /** The names of the tables in all of the user's schemas, sorted. */
    @Override
    public List<String> tables() {
        return query(
                "SELECT tablename FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1");
    }

    @Override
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
