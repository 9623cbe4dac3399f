package dev.longshore.jdbc;

import dev.longshore.jdbc.duckdb.DuckdbFile;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.Collectors;

/** DuckDB lets a test into a file that Longshore has open only if both ask for the same settings. */
final class DuckdbUrls {
    private static final int KEPT_OPEN = 4;
    private static final Deque<Connection> LATEST = new ArrayDeque<>();

    private DuckdbUrls() {}

    /** The latest files stay open, since opening one takes longer than most tests. */
    static synchronized String open(Path file) {
        String url = shared(file);
        try {
            LATEST.add(DriverManager.getConnection(url));
            if (LATEST.size() > KEPT_OPEN) {
                LATEST.remove().close();
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return url;
    }

    private static String shared(Path file) {
        return DuckdbFile.defaults().entrySet().stream()
                .map(setting -> ";" + setting.getKey() + "=" + setting.getValue())
                .collect(Collectors.joining("", "jdbc:duckdb:" + file + ".duckdb;access_mode=READ_WRITE", ""));
    }
}
