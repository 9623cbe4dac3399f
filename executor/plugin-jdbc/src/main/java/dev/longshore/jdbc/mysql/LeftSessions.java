package dev.longshore.jdbc.mysql;

import dev.longshore.spi.SessionSettings;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Sessions that this process left in the middle of a statement. Only another connection can stop one, and a quota may
 * have no room for that, so it falls to the job's next idle or new connection. Each session holds a named lock by which
 * it is found, since a restarted server gives its number to someone else.
 */
final class LeftSessions {
    private static final int MOST_REMEMBERED = 64;

    private record Left(String owner, String url, String lock) {}

    private static final Deque<Left> LEFT = new ConcurrentLinkedDeque<>();

    private final Left own;

    LeftSessions(SessionSettings settings) {
        own = new Left(settings.owner(), settings.endpoint().url(), "longshore " + UUID.randomUUID());
    }

    void enrol(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("DO GET_LOCK('" + own.lock() + "', 0)");
        } catch (SQLException e) {
            // Some clusters have no named locks.
            if (connection.isClosed()) {
                throw e;
            }
        }
    }

    void leave() {
        LEFT.add(own);
        if (LEFT.size() > MOST_REMEMBERED) {
            LEFT.poll();
        }
    }

    void endOthers(Connection connection) throws SQLException {
        for (Left left : List.copyOf(LEFT)) {
            if (left.owner().equals(own.owner()) && left.url().equals(own.url())) {
                end(connection, left);
                LEFT.remove(left);
            }
        }
    }

    private static void end(Connection connection, Left left) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet holder = statement.executeQuery("SELECT IS_USED_LOCK('" + left.lock() + "')")) {
            if (holder.next() && holder.getLong(1) != 0) {
                statement.execute("KILL " + holder.getLong(1));
            }
        } catch (SQLException e) {
            // It has just ended, or is the other end's and has another account.
            if (connection.isClosed()) {
                throw e;
            }
        }
    }
}
