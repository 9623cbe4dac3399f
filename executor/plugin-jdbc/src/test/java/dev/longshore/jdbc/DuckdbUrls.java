package dev.longshore.jdbc;

import dev.longshore.jdbc.duckdb.DuckdbFile;
import java.nio.file.Path;
import java.util.stream.Collectors;

/** DuckDB lets a test into a file that Longshore has open only if both ask for the same settings. */
final class DuckdbUrls {
    private DuckdbUrls() {}

    static String shared(Path file) {
        return DuckdbFile.defaults().entrySet().stream()
                .map(setting -> ";" + setting.getKey() + "=" + setting.getValue())
                .collect(Collectors.joining("", "jdbc:duckdb:" + file + ".duckdb;access_mode=READ_WRITE", ""));
    }
}
