package dev.longshore.jdbc.mysql;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.protocol.Reason;
import java.sql.SQLException;
import java.util.Collection;

/** Keeps writers out while readers start. */
record ReadLock(Database database, boolean mariaDb, long timeoutSeconds) {
    enum Scope {
        /** Its holder can take a snapshot too. */
        SERVER,
        /** Starting a transaction would release it, so it costs a reader. */
        TABLES
    }

    enum Result {
        TAKEN,
        NOT_ALLOWED,
        TIMED_OUT
    }

    private static final String LONG_STATEMENTS = """
            SELECT 1 FROM information_schema.processlist WHERE id <> CONNECTION_ID() AND command IN ('Query', 'Execute')
              AND info IS NOT NULL AND (time > 0 OR info RLIKE '(?i)^[[:space:](]*(SELECT|WITH|LOAD)')""";

    long session() throws SQLException {
        return database.number("SELECT CONNECTION_ID()");
    }

    /** On MySQL a flush, even one that timed out, keeps everyone off a table until the statements that were on it end. */
    boolean mayFlush() throws SQLException {
        try {
            if (!mariaDb) {
                // Fails without PROCESS, which the list of sessions needs to be complete.
                database.execute("SHOW ENGINE INNODB STATUS");
            }
            return mariaDb || !database.yieldsRows(LONG_STATEMENTS);
        } catch (SQLException e) {
            if (database.reason(e) != Reason.PERMISSION_DENIED) {
                throw e;
            }
            return false;
        }
    }

    /** Follow it with {@link #release} in any case. */
    Result take(Scope scope, Collection<String> relations) throws SQLException {
        // Outside autocommit InnoDB locks the tables too, which also stops cascades. A frozen holder is dropped soon.
        database.execute("SET SESSION wait_timeout = 1, lock_wait_timeout = 1, innodb_lock_wait_timeout = 1"
                + (scope == Scope.TABLES ? ", autocommit = 0" : ""));
        try {
            database.execute(
                    scope == Scope.SERVER
                            ? "FLUSH TABLES WITH READ LOCK"
                            : "LOCK TABLES " + String.join(" READ, ", relations) + " READ");
            return Result.TAKEN;
        } catch (SQLException e) {
            return switch (database.reason(e)) {
                case CONNECTION_LOST -> throw e;
                // Some hosted servers refuse a flush as if it were a login.
                case PERMISSION_DENIED, UNUSABLE_DATABASE, AUTHENTICATION_FAILED -> Result.NOT_ALLOWED;
                default -> Result.TIMED_OUT;
            };
        }
    }

    /** A snapshot that was taken under {@link Scope#SERVER} stays. */
    void release() throws SQLException {
        database.execute("UNLOCK TABLES");
        database.execute(
                "SET SESSION autocommit = 1, wait_timeout = %1$s, lock_wait_timeout = %2$s, innodb_lock_wait_timeout = %2$s"
                        .formatted(timeoutSeconds, MysqlDialect.LOCK_WAIT_SECONDS));
    }
}
