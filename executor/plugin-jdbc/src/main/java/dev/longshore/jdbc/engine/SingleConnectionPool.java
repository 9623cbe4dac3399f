package dev.longshore.jdbc.engine;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A HikariCP pool around one connection that is open already. Left to itself, a pool probes, retries and replaces
 * connections in the background, and a quota would count each of them.
 */
final class SingleConnectionPool {
    private SingleConnectionPool() {}

    static HikariDataSource around(Connection physical, String name) throws SQLException {
        HikariConfig config = new HikariConfig();
        config.setPoolName(name);
        config.setDataSource(new OneShot(physical));
        config.setMaximumPoolSize(1);
        config.setMaxLifetime(0);
        config.setKeepaliveTime(0);
        config.setReadOnly(physical.isReadOnly());
        // An eviction would close the connection on another thread, and take a snapshot with it.
        config.setExceptionOverride(new SQLExceptionOverride() {
            @java.lang.Override
            public SQLExceptionOverride.Override adjudicate(SQLException error) {
                return SQLExceptionOverride.Override.DO_NOT_EVICT;
            }
        });
        return new HikariDataSource(config);
    }

    private static final class OneShot implements DataSource {
        private final Connection connection;
        private final AtomicBoolean taken = new AtomicBoolean();

        OneShot(Connection connection) {
            this.connection = connection;
        }

        @Override
        public Connection getConnection() throws SQLException {
            if (taken.getAndSet(true)) {
                throw new SQLException("A session never reconnects", "08003");
            }
            return connection;
        }

        @Override
        public Connection getConnection(String username, String password) throws SQLException {
            return getConnection();
        }

        @Override
        public @Nullable PrintWriter getLogWriter() {
            return null;
        }

        @Override
        public void setLogWriter(PrintWriter writer) {}

        @Override
        public void setLoginTimeout(int seconds) {}

        @Override
        public int getLoginTimeout() {
            return 0;
        }

        @Override
        public Logger getParentLogger() throws SQLFeatureNotSupportedException {
            throw new SQLFeatureNotSupportedException();
        }

        @Override
        public <T> T unwrap(Class<T> type) throws SQLException {
            throw new SQLFeatureNotSupportedException();
        }

        @Override
        public boolean isWrapperFor(Class<?> type) {
            return false;
        }
    }
}
