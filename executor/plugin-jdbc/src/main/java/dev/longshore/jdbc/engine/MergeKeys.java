package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Chooses the key that an upsert merges by, and checks that it tells the incoming rows apart. */
final class MergeKeys {
    private final Database database;
    private final TargetDialect dialect;

    MergeKeys(Database database, TargetDialect dialect) {
        this.database = database;
        this.dialect = dialect;
    }

    UniqueKey choose(Layout layout) throws SQLException {
        if (!layout.exists()) {
            return new UniqueKey(ofNewTable(layout), false, Map.of());
        }
        List<UniqueKey> indexes = dialect.uniqueKeys(database, layout.name());
        List<String> wanted = wanted(layout);
        List<String> widened = new Partitions(database, dialect).widened(layout, wanted);
        if (!widened.equals(wanted) && indexes.stream().anyMatch(index -> index.has(widened))) {
            return new UniqueKey(wanted, false, Map.of());
        }
        UniqueKey key = indexes.stream()
                .filter(index -> wanted.isEmpty() ? index.primary() : index.has(wanted))
                .findFirst()
                .orElseThrow(() -> wanted.isEmpty() ? noKey(layout) : notBacked(layout, wanted, indexes));
        for (String column : key.columns()) {
            if (!layout.loads(column)) {
                throw refused(
                        layout, "its key column " + column + " gets no values from the source; name others in `keys`");
            }
        }
        return key;
    }

    /** The key that a table which Upsert creates is to have. */
    static List<String> ofNewTable(Layout layout) {
        List<String> wanted = wanted(layout);
        if (wanted.isEmpty()) {
            throw noKey(layout);
        }
        return wanted;
    }

    /** In the target's spelling; empty if neither the job nor the source gives a key. */
    static List<String> wanted(Layout layout) {
        List<String> keys = layout.table().write().keys();
        return keys.isEmpty()
                ? layout.sourceKey()
                : keys.stream()
                        .map(key -> layout.targetOf(key)
                                .orElseThrow(() -> refused(
                                        layout,
                                        "`keys` names " + key
                                                + ", which is not one of its columns in the source; correct it")))
                        .distinct()
                        .toList();
    }

    void requireDistinctInNewTable(RowMover.Move move) throws SQLException {
        if (move.layout().table().mode() == Mode.UPSERT) {
            requireDistinct(move.rows(), move.layout(), choose(move.layout()));
        }
    }

    /** A NULL never matches, so its row would be added again by every run. Of two rows with one key, one would be lost. */
    void requireDistinct(String staging, Layout layout, UniqueKey key) throws SQLException {
        String rows = new TableStatements(database, dialect).incoming(database.qualify(staging), layout, key.columns());
        String nulls = key.columns().stream()
                .filter(column -> layout.transforms() || layout.mayBeNull(column))
                .map(column -> database.quote(column) + " IS NULL")
                .collect(Collectors.joining(" OR "));
        if (!nulls.isEmpty() && database.yieldsRows("SELECT 1 FROM (" + rows + ") longshore_new WHERE " + nulls)) {
            throw new LoadException(
                    Reason.CONSTRAINT_VIOLATED,
                    "An incoming row of table " + layout.name() + " has NULL in the key " + key.named()
                            + " that it is merged by; leave such rows out or choose other `keys`.");
        }
        // The source's own key can repeat only where the target compares more loosely, and then the server may say so.
        boolean uniqueAtSource = !layout.transforms()
                && !layout.rejects()
                && !layout.sourceKey().isEmpty()
                && key.columns().containsAll(layout.sourceKey());
        if (uniqueAtSource && (!layout.exists() || (dialect.upsertRefusesRepeatedKeys() && updatesRows(layout, key)))) {
            return;
        }
        String grouping = key.columns().stream()
                .map(column -> database.quote(column)
                        + (key.collations().containsKey(column)
                                ? " COLLATE " + database.quote(key.collations().get(column))
                                : ""))
                .collect(Collectors.joining(", "));

        if (layout.exists()) {
            rows = dialect.comparedAsIn(database, layout.name(), key.columns(), rows);
        }
        if (database.yieldsRows(
                "SELECT 1 FROM (" + rows + ") longshore_new GROUP BY " + grouping + " HAVING COUNT(*) > 1")) {
            throw new LoadException(
                    Reason.CONSTRAINT_VIOLATED,
                    "Several incoming rows of table " + layout.name() + " have the same key " + key.named()
                            + "; load one row for each, or choose other `keys`.");
        }
    }

    private boolean updatesRows(Layout layout, UniqueKey key) throws SQLException {
        List<String> fixed = dialect.fixedColumns(database, layout.name());
        return layout.loaded().stream().anyMatch(column -> !key.columns().contains(column) && !fixed.contains(column));
    }

    private static LoadException noKey(Layout layout) {
        return refused(layout, "it has no primary key; name the columns to merge by in `keys`");
    }

    private static LoadException notBacked(Layout layout, List<String> wanted, List<UniqueKey> indexes) {
        return refused(
                layout,
                "the target has no unique index on exactly (" + String.join(", ", wanted)
                        + ") that is neither partial nor deferrable; create one"
                        + (indexes.isEmpty()
                                ? ""
                                : indexes.stream()
                                        .map(UniqueKey::named)
                                        .collect(Collectors.joining(" or ", ", or set `keys` to ", ""))));
    }

    private static LoadException refused(Layout layout, String why) {
        return new LoadException(Reason.SCHEMA_MISMATCH, "Table " + layout.name() + " can't be upserted: " + why + ".");
    }
}
