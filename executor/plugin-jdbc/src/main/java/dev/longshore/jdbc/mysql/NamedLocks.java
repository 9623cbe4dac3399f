package dev.longshore.jdbc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.longshore.jdbc.engine.Database;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.List;
import java.util.UUID;

/**
 * A target transaction's user-level locks. Unlike its other locks they outlast DDL, and any session of the same account
 * can see who holds one.
 */
final class NamedLocks {
    private static final int NO_SUCH_THREAD = 1094;
    private static final int LOOKS_FOR_AN_END = 200;

    private NamedLocks() {}

    /** A name may have 64 characters, and holds for the whole server. */
    private static String name(Database database, String table) {
        return "longshore"
                + UUID.nameUUIDFromBytes(database.qualify(table).getBytes(UTF_8))
                        .toString()
                        .replace("-", "");
    }

    /** In order, so that jobs can't deadlock on them. */
    static void take(Database database, List<String> tables) throws SQLException {
        for (String name :
                tables.stream().map(table -> name(database, table)).sorted().toList()) {
            if (database.number("SELECT GET_LOCK(?, " + MysqlDialect.LOCK_WAIT_SECONDS + ")", name) != 1) {
                throw conflict("another load holds its lock");
            }
        }
    }

    /** Each session has its own name for a table, so many can mark one. */
    static void mark(Database database, String table) throws SQLException {
        database.execute("DO GET_LOCK(CONCAT('" + name(database, table) + ":', CONNECTION_ID()), 0)");
    }

    static void releaseAll(Database database) throws SQLException {
        database.execute("DO RELEASE_ALL_LOCKS()");
    }

    /** Returns once they are gone: until then, a COMMIT or a RENAME that they had begun may still take effect. */
    static void endMarked(Database database, String table) throws SQLException {
        for (int look = 0; look < LOOKS_FOR_AN_END; look++) {
            List<Long> sessions = database.numbers(
                    "SELECT ID FROM information_schema.PROCESSLIST WHERE ID <> CONNECTION_ID() AND IS_USED_LOCK(CONCAT('"
                            + name(database, table) + ":', ID)) = ID");
            if (sessions.isEmpty()) {
                return;
            }
            for (long session : sessions) {
                try {
                    database.execute("KILL CONNECTION " + session);
                } catch (SQLException e) {
                    if (e.getErrorCode() != NO_SUCH_THREAD) {
                        throw e;
                    }
                }
            }
            database.execute("DO SLEEP(0.05)");
        }
        throw conflict("an earlier attempt is still being rolled back");
    }

    private static SQLException conflict(String why) {
        return new SQLTransactionRollbackException(why, "40001");
    }
}
