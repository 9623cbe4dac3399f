package dev.longshore.jdbc.duckdb;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;

/** DuckDB's driver, which by itself creates every file that it may write to. */
final class DuckdbDriver extends org.duckdb.DuckDBDriver {
    /** A property of our own: a missing file is an error. */
    static final String EXISTING_ONLY = "longshore_existing_only";

    static final String MISSING_FILE = "3D000";

    @Override
    public Connection connect(String url, Properties given) throws SQLException {
        Properties properties = (Properties) given.clone();
        Optional<Path> missing = DuckdbFile.of(url).filter(Files::notExists);
        if (properties.remove(EXISTING_ONLY) != null && missing.isPresent()) {
            throw new SQLException("there is no file " + missing.get(), MISSING_FILE);
        }
        return super.connect(url, properties);
    }
}
