package dev.longshore.tests.faults;

import dev.longshore.servers.DatabaseServer;
import dev.longshore.servers.FaultProxy;
import dev.longshore.servers.MysqlServer;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import dev.longshore.servers.ServerDatabase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The kind of server at both ends of the suite's loads, and the SQL in which the kinds differ. */
enum Product {
    POSTGRESQL,
    MARIADB,
    MYSQL;

    private static final Map<String, String> POSTGRES_SETTINGS = Map.of("max_connections", "300", "autovacuum", "off");

    DatabaseServer start(Step.Side side) {
        if (this == POSTGRESQL) {
            return PostgresServer.start(side == Step.Side.SOURCE ? 15 : 18, POSTGRES_SETTINGS);
        }
        Map<String, String> settings = new HashMap<>(side == Step.Side.SOURCE ? MysqlServer.BINARY_LOG : Map.of());
        settings.put("max_connections", "300");
        return MysqlServer.start(MysqlServer.Flavor.valueOf(name()), settings);
    }

    String analyze(String table) {
        return (this == POSTGRESQL ? "ANALYZE " : "ANALYZE TABLE ") + table;
    }

    List<String> createByRegion(Table table, boolean keyed, int regions) {
        if (this == POSTGRESQL) {
            return Stream.concat(
                            Stream.of(table.create(keyed) + " PARTITION BY LIST (region)"),
                            IntStream.range(0, regions)
                                    .mapToObj(region -> "CREATE TABLE %1$s_%2$d PARTITION OF %1$s FOR VALUES IN (%2$d)"
                                            .formatted(table.name(), region)))
                    .toList();
        }
        // A partitioned table can't have a foreign key here. The source's still ties the pair.
        return List.of(new Table(table.name(), table.rows(), "").create(keyed)
                + IntStream.range(0, regions)
                        .mapToObj("PARTITION p%1$d VALUES IN (%1$d)"::formatted)
                        .collect(Collectors.joining(", ", " PARTITION BY LIST (region) (", ")")));
    }

    /** What follows ALTER TABLE and the name. */
    String narrowNote() {
        return this == POSTGRESQL ? " ALTER note TYPE varchar(32)" : " MODIFY note varchar(32)";
    }

    /** The job's sessions, which all came through this proxy. */
    List<String> sessions(DatabaseServer server, String job, FaultProxy proxy) {
        if (server instanceof PostgresServer postgres) {
            return postgres.database("postgres")
                    .query("SELECT datname, state, left(query, 80) FROM pg_stat_activity"
                            + " WHERE application_name LIKE 'longshore/%/" + job + "'");
        }
        return ((MysqlServer) server)
                .database("mysql")
                .query(proxy.portsUsed().stream()
                        .map(port -> ", " + port)
                        .collect(Collectors.joining(
                                "",
                                "SELECT db, command, left(info, 80) FROM information_schema.processlist"
                                        + " WHERE id <> CONNECTION_ID() AND SUBSTRING_INDEX(host, ':', -1) IN (-1",
                                ")")));
    }

    void drop(ServerDatabase database) {
        if (database instanceof PostgresDatabase postgres) {
            postgres.server().database("postgres").execute("DROP DATABASE " + database.name() + " WITH (FORCE)");
        } else {
            database.execute("DROP DATABASE " + database.name());
        }
    }
}
