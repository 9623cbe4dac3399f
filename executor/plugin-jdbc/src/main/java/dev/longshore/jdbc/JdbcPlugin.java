package dev.longshore.jdbc;

import dev.longshore.jdbc.embedded.FileTarget;
import dev.longshore.jdbc.embedded.H2Dialect;
import dev.longshore.jdbc.embedded.SqliteDialect;
import dev.longshore.jdbc.engine.JdbcSource;
import dev.longshore.jdbc.engine.JdbcTarget;
import dev.longshore.jdbc.postgres.PostgresSource;
import dev.longshore.jdbc.postgres.PostgresTargetDialect;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Plugin;
import dev.longshore.spi.SessionSettings;
import dev.longshore.spi.Source;
import dev.longshore.spi.Target;

/** Sources and targets for {@code jdbc:} URLs. Only the driver that a URL needs is ever loaded. */
public final class JdbcPlugin implements Plugin {
    @Override
    public boolean accepts(String url) {
        return url.startsWith("jdbc:");
    }

    @Override
    public Source openSource(SessionSettings settings) {
        return switch (subprotocol(settings)) {
            case "postgresql" -> new PostgresSource(settings);
            case "h2" -> new JdbcSource(new H2Dialect(), settings);
            case "sqlite" -> new JdbcSource(new SqliteDialect(), settings);
            default -> throw unsupported(settings);
        };
    }

    @Override
    public Target openTarget(SessionSettings settings) {
        return switch (subprotocol(settings)) {
            case "postgresql" -> new JdbcTarget(new PostgresTargetDialect(), settings);
            case "h2" -> FileTarget.open(new H2Dialect(), settings);
            case "sqlite" -> FileTarget.open(new SqliteDialect(), settings);
            default -> throw unsupported(settings);
        };
    }

    private static String subprotocol(SessionSettings settings) {
        String[] parts = settings.endpoint().url().split(":", 3);
        return parts.length == 3 ? parts[1] : "";
    }

    private static LoadException unsupported(SessionSettings settings) {
        return new LoadException(
                Reason.INVALID_SPEC,
                settings.endpoint().field() + ".url must begin with jdbc:postgresql:, jdbc:h2: or jdbc:sqlite:.");
    }
}
