package dev.longshore.jdbc.embedded;

import dev.longshore.jdbc.engine.TargetDialect;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;

/** A database whose driver creates a missing file as soon as it connects. */
public interface FileDialect extends TargetDialect {
    /** The URL of an empty database in memory that behaves like this one; empty if connecting would create no file. */
    Optional<String> standInUrl(String url);

    /** The driver's settings that keep it from creating the file. */
    Map<String, String> existingOnly();

    boolean fileIsMissing(String url, SQLException error);
}
