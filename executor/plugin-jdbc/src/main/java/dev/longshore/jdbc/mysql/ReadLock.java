package dev.longshore.jdbc.mysql;

import dev.longshore.jdbc.engine.Database;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Optional;

/**
 * Keeps writers off some tables. FLUSH TABLES WITH READ LOCK would stop the whole server, and on MySQL go on stopping
 * it after its timeout for as long as any query runs. The price is that this lock's session can't take a snapshot.
 */
record ReadLock(Database database, long timeoutSeconds) {
    long session() throws SQLException {
        return database.number("SELECT CONNECTION_ID()");
    }

    /** Why it failed, if it did. Follow it with {@link #release} in any case. */
    Optional<String> take(Collection<String> relations) throws SQLException {
        // Outside autocommit InnoDB locks the tables too, which also stops cascades. A frozen holder is dropped soon.
        database.execute(
                "SET SESSION autocommit = 0, wait_timeout = 1, lock_wait_timeout = 1, innodb_lock_wait_timeout = 1");
        try {
            database.execute("LOCK TABLES " + String.join(" READ, ", relations) + " READ");
            return Optional.empty();
        } catch (SQLException e) {
            return switch (database.reason(e)) {
                case CONNECTION_LOST -> throw e;
                case PERMISSION_DENIED, UNUSABLE_DATABASE ->
                    Optional.of("its account needs LOCK TABLES for the read lock");
                default -> Optional.of("its writers didn't let go in time for the read lock");
            };
        }
    }

    void release() throws SQLException {
        database.execute("UNLOCK TABLES");
        database.execute(
                "SET SESSION autocommit = 1, wait_timeout = %1$s, lock_wait_timeout = %2$s, innodb_lock_wait_timeout = %2$s"
                        .formatted(timeoutSeconds, MysqlDialect.LOCK_WAIT_SECONDS));
    }
}
