package dev.longshore.jdbc.generic;

import dev.longshore.protocol.Reason;
import dev.longshore.spi.SessionSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What metadata doesn't tell of the drivers that we know. */
enum Vendor {
    FIREBIRD,
    ORACLE,
    SQL_SERVER,
    UNKNOWN;

    private static final int SQL_SERVER_SNAPSHOT = 4096;

    static Vendor of(String url) {
        return switch (url.split(":", -1)[1]) {
            case "firebird", "firebirdsql" -> FIREBIRD;
            case "oracle" -> ORACLE;
            case "sqlserver" -> SQL_SERVER;
            default -> UNKNOWN;
        };
    }

    /** Settings for the driver, where the user gives none. */
    Map<String, String> defaults(SessionSettings settings) {
        String connectionName = settings.connectionName();
        String given = settings.endpoint().url().replaceFirst("^[^?]*", "")
                + settings.endpoint().properties().keySet();
        return switch (this) {
            // Without an encoding Jaybird uses the JVM's, and with two that disagree it garbles text.
            case FIREBIRD ->
                given.matches("(?is).*(encoding|charset|lc_ctype).*")
                        ? Map.of("connectTimeout", "10", "processName", connectionName)
                        : Map.of("encoding", "UTF8", "connectTimeout", "10", "processName", connectionName);
            case SQL_SERVER -> Map.of("applicationName", connectionName);
            case ORACLE, UNKNOWN -> Map.of();
        };
    }

    /** The levels that read one moment, best first. On SQL Server the standard ones would block its writers. */
    List<Integer> snapshotLevels() {
        return this == SQL_SERVER
                ? List.of(SQL_SERVER_SNAPSHOT)
                : List.of(Connection.TRANSACTION_REPEATABLE_READ, Connection.TRANSACTION_SERIALIZABLE);
    }

    Optional<Reason> classify(SQLException error) {
        return Optional.ofNullable(
                switch (this) {
                    case FIREBIRD ->
                        switch (error.getErrorCode()) {
                            case 335544344 -> Reason.UNUSABLE_DATABASE;
                            case 335544352 -> Reason.PERMISSION_DENIED;
                            default ->
                                String.valueOf(error.getMessage()).contains(" is in use") ? Reason.LOCK_CONFLICT : null;
                        };
                    case ORACLE ->
                        switch (error.getErrorCode()) {
                            case 942 -> Reason.TABLE_NOT_FOUND;
                            case 1017 -> Reason.AUTHENTICATION_FAILED;
                            default -> null;
                        };
                    case SQL_SERVER ->
                        switch (error.getErrorCode()) {
                            case 208 -> Reason.TABLE_NOT_FOUND;
                            case 18456 -> Reason.AUTHENTICATION_FAILED;
                            default -> null;
                        };
                    case UNKNOWN -> null;
                });
    }
}
