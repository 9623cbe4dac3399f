package dev.longshore.jdbc.mysql;

import dev.longshore.protocol.Reason;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.util.Optional;

/** What the servers' error numbers mean. Their SQL states say too little. */
final class MysqlErrors {
    private static final int SERVER_READ_ONLY = 1290;
    private static final int STATEMENT_LOGGING = 1665;
    private static final int PACKET_TOO_LARGE = 1153;

    private MysqlErrors() {}

    static Optional<Reason> classify(SQLException error) {
        return Optional.ofNullable(
                switch (error.getErrorCode()) {
                    // Wrong password, host not allowed, expired password, locked account, TLS required.
                    case 1045, 1130, 1698, 1820, 1862, 3118, 3159, 4151 -> Reason.AUTHENTICATION_FAILED;
                    // No access to the database, none chosen, no such one, a bad name, a read-only server.
                    case 1044, 1046, 1049, 1102, SERVER_READ_ONLY, 1836, STATEMENT_LOGGING -> Reason.UNUSABLE_DATABASE;
                    case 1040, 1203, 1226 -> Reason.TOO_MANY_CONNECTIONS;
                    // Shutting down, a cluster node that isn't ready, network errors, killed, idle for too long.
                    case 1047, 1053, 1152, 1158, 1159, 1160, 1161, 1927, 4031 -> Reason.CONNECTION_LOST;
                    case 1142, 1143, 1227, 1345, 1370 -> Reason.PERMISSION_DENIED;
                    case 1051, 1146 -> Reason.TABLE_NOT_FOUND;
                    case 1205, 1213, 3058, 3572 -> Reason.LOCK_CONFLICT;
                    // The table is newer than the snapshot.
                    case 1412 -> Reason.SOURCE_CHANGED;
                    case 1021, 1114 -> Reason.OUT_OF_SPACE;
                    // Truncated, incorrect, no partition for it, larger than max_allowed_packet.
                    case 1265, 1366, 1526, PACKET_TOO_LARGE, 1301 -> Reason.BAD_VALUE;
                    // No default for a column, a CHECK.
                    case 1364, 3819, 4025 -> Reason.CONSTRAINT_VIOLATED;
                    // An ambiguous column, which has a constraint's state.
                    case 1052 -> Reason.DATABASE_ERROR;
                    default -> null;
                });
    }

    static Optional<String> remedy(SQLException error) {
        return Optional.ofNullable(
                switch (error.getErrorCode()) {
                    case SERVER_READ_ONLY -> "use a server that takes writes";
                    case STATEMENT_LOGGING -> "set its binlog_format to ROW or MIXED";
                    case PACKET_TOO_LARGE, 1301 -> "raise its max_allowed_packet";
                    default -> null;
                });
    }

    static String explain(SQLException error) {
        if (error.getCause() instanceof UnknownHostException unknown) {
            return "unknown host " + unknown.getMessage();
        }
        return String.valueOf(error.getMessage()).replaceFirst("^\\(conn=-?\\d+\\) ", "");
    }
}
