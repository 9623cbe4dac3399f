package dev.longshore.jdbc.mysql;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.protocol.Reason;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What the binary log proves about the commits between two snapshots. */
record BinaryLog(Database database, boolean mariaDb) {
    /** Why a commit might leave the position as it is, or why that can't be seen. */
    Optional<String> obstacle() throws SQLException {
        Map<String, String> server = values("SHOW GLOBAL VARIABLES WHERE Variable_name IN"
                + " ('log_bin', 'log_slave_updates', 'log_replica_updates', 'wsrep_on')");
        if (!"ON".equals(server.get("log_bin"))) {
            return Optional.of("its binary log is off");
        }
        boolean logsReplicated =
                "ON".equals(server.getOrDefault("log_replica_updates", server.get("log_slave_updates")));
        if (!logsReplicated && (!mariaDb || "ON".equals(server.get("wsrep_on")) || replicating())) {
            return Optional.of("its binary log leaves out what it replicates");
        }
        try {
            if (!mariaDb) {
                committing();
            }
            return database.query(statusQuery(), row -> row.getString(3) + row.getString(4))
                            .equals(List.of(""))
                    ? Optional.empty()
                    : Optional.of("its binary log leaves out some databases");
        } catch (SQLException e) {
            if (database.reason(e) != Reason.PERMISSION_DENIED) {
                throw e;
            }
            return Optional.of("its account needs " + (mariaDb ? "BINLOG MONITOR" : "REPLICATION CLIENT and PROCESS")
                    + " to use the binary log");
        }
    }

    private boolean replicating() throws SQLException {
        return !values("SHOW GLOBAL STATUS LIKE 'Slaves_running'").containsValue("0");
    }

    /** MariaDB's: exactly where this session's consistent snapshot stands. */
    String snapshotPosition() throws SQLException {
        return values("SHOW SESSION STATUS LIKE 'Binlog\\_snapshot\\_%'").toString();
    }

    /** Where the log ends now. */
    String position() throws SQLException {
        return String.join("", database.query(statusQuery(), row -> row.getString(1) + ":" + row.getString(2)));
    }

    /** MySQL logs a transaction before it shows its rows, and may sync or await a replica in between. */
    boolean committing() throws SQLException {
        String status = database.query("SHOW ENGINE INNODB STATUS", row -> row.getString("Status"))
                .get(0);
        return status.contains("(PREPARED)") || status.contains("... truncated...");
    }

    private String statusQuery() throws SQLException {
        DatabaseMetaData server = database.connection().getMetaData();
        boolean renamed = !mariaDb && server.getDatabaseMajorVersion() * 100 + server.getDatabaseMinorVersion() >= 802;
        return renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
    }

    private Map<String, String> values(String show) throws SQLException {
        Map<String, String> values = new TreeMap<>();
        database.query(show, row -> Map.entry(row.getString(1), row.getString(2)))
                .forEach(entry -> values.put(entry.getKey(), entry.getValue()));
        return values;
    }
}
