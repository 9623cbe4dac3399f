package dev.longshore.jdbc.blueprints;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.Layout;
import dev.longshore.spi.Blueprint.Part;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;

/** Names for one created table's indexes and sequences, where a whole schema shares them. */
final class FreeNames {
    private final Database database;
    private final Layout layout;
    private final int maxBytes;
    private final String takenQuery;
    private final Set<String> given = new HashSet<>();

    /** @param takenQuery counts what has the name of its second parameter, in the schema of its first */
    FreeNames(Database database, Layout layout, int maxBytes, String takenQuery) {
        this.database = database;
        this.layout = layout;
        this.maxBytes = maxBytes;
        this.takenQuery = takenQuery;
    }

    /**
     * The source's name if it is free. A renamed table's names begin with its own, so that two copies that are published
     * side by side, and can't see each other, never pick the same.
     */
    String of(Part part) throws SQLException {
        String source = layout.table().extras().blueprint().table();
        String table = layout.name();
        if (part.kind().ofColumn()) {
            return free(table + "_" + part.name() + "_seq");
        } else if (part.name().isEmpty()) {
            return free(table + "_" + String.join("_", part.columns()) + "_key");
        } else if (part.name().startsWith(source + "_")) {
            return free(table + part.name().substring(source.length()));
        }
        return free(table.equals(source) ? part.name() : table + "_" + part.name());
    }

    private String free(String wanted) throws SQLException {
        for (int attempt = 0; ; attempt++) {
            String name = fitted(attempt == 0 ? wanted : wanted + attempt);
            if (given.add(name.toLowerCase(Locale.ROOT)) && database.number(takenQuery, database.schema(), name) == 0) {
                return name;
            }
        }
    }

    private String fitted(String name) {
        String hash = "_" + HexFormat.of().toHexDigits(name.hashCode());
        String fitted = name;
        for (int end = name.length(); fitted.getBytes(UTF_8).length > maxBytes; ) {
            end = name.offsetByCodePoints(end, -1);
            fitted = name.substring(0, end) + hash;
        }
        return fitted;
    }
}
