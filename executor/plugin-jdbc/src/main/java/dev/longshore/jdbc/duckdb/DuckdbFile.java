package dev.longshore.jdbc.duckdb;

import dev.longshore.protocol.Endpoint;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The file that a URL names, and the settings with which it is opened. All connections to one file must agree on those. */
public final class DuckdbFile {
    static final String ACCESS_MODE = "access_mode";

    private static final String PREFIX = "jdbc:duckdb:";
    private static final long LEAST_MEMORY_MIB = 128;
    private static final int THREADS = 2;

    /** Each can make DuckDB download code. */
    private static final Pattern EXTENSION_SETTINGS =
            Pattern.compile("(?i)auto(install|load)_known_extensions|session_init_sql_file");

    private DuckdbFile() {}

    /** Empty for a database in memory. */
    static Optional<Path> of(String url) {
        String name = url.substring(PREFIX.length()).split(";", 2)[0].strip();
        if (name.isEmpty() || name.startsWith(":memory:") || name.startsWith("memory:")) {
            return Optional.empty();
        }
        return Optional.of(Path.of(name.startsWith("~/") ? System.getProperty("user.home") + name.substring(1) : name)
                .toAbsolutePath()
                .normalize());
    }

    static boolean same(String url, String otherUrl) {
        Optional<Path> file = of(url);
        Optional<Path> other = otherUrl.startsWith(PREFIX) ? of(otherUrl) : Optional.empty();
        try {
            return file.isPresent() && other.isPresent() && Files.isSameFile(file.get(), other.get());
        } catch (IOException e) {
            return false;
        }
    }

    /** DuckDB's memory lies outside the heap, in the part of a container that the heap leaves. */
    public static Map<String, String> defaults() {
        return Map.of(
                "autoinstall_known_extensions",
                "false",
                "autoload_known_extensions",
                "false",
                "enable_external_access",
                "false",
                "jdbc_stream_results",
                "true",
                "memory_limit",
                Math.max(LEAST_MEMORY_MIB, (Runtime.getRuntime().maxMemory() / 3) >> 20) + "MiB",
                "threads",
                Integer.toString(THREADS));
    }

    static void configure(Properties properties, Endpoint end, boolean readOnly) {
        Map<String, String> given = new HashMap<>();
        properties.stringPropertyNames().forEach(name -> given.put(name, properties.getProperty(name)));
        Stream.of(end.url().split(";"))
                .skip(1)
                .map(option -> option.split("=", 2))
                .forEach(option -> given.put(option[0].strip(), option[option.length - 1].strip()));
        given.forEach((name, value) -> {
            if (EXTENSION_SETTINGS.matcher(name).lookingAt() && !value.equalsIgnoreCase("false")) {
                throw new LoadException(
                        Reason.INVALID_SPEC,
                        end.field() + " sets " + name + ", with which DuckDB could download extensions; remove it.");
            }
        });
        if (end.url().substring(PREFIX.length()).matches("(?s)\\s*(?!memory:)\\w{2,}:.*")) {
            throw new LoadException(
                    Reason.INVALID_SPEC,
                    end.field() + ".url must name a local DuckDB file, such as jdbc:duckdb:/data/shop.duckdb.");
        }
        // A file has no accounts, and the driver would take these for settings.
        properties.remove("user");
        properties.remove("password");
        defaults().forEach(properties::putIfAbsent);

        Optional<Path> file = of(end.url());
        if (readOnly && file.isPresent()) {
            properties.putIfAbsent(ACCESS_MODE, "READ_ONLY");
        } else {
            properties.putIfAbsent(ACCESS_MODE, "READ_WRITE");
        }
        if (given.getOrDefault(ACCESS_MODE, properties.getProperty(ACCESS_MODE)).equalsIgnoreCase("READ_ONLY")) {
            // DuckDB would spill beside the file, where a reader has no business.
            String folder =
                    "longshore-duckdb-" + ProcessHandle.current().pid() + "-" + Integer.toHexString(file.hashCode());
            properties.putIfAbsent(
                    "temp_directory",
                    Path.of(System.getProperty("java.io.tmpdir"), folder).toString());
        }
    }
}
