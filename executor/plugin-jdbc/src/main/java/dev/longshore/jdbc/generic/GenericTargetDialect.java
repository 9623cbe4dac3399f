package dev.longshore.jdbc.generic;

import static java.util.Objects.requireNonNull;

import dev.longshore.jdbc.engine.BatchInsert;
import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.ForeignKey;
import dev.longshore.jdbc.engine.Layout;
import dev.longshore.jdbc.engine.MetadataKeys;
import dev.longshore.jdbc.engine.Role;
import dev.longshore.jdbc.engine.TargetColumn;
import dev.longshore.jdbc.engine.TargetDialect;
import dev.longshore.jdbc.engine.UniqueKey;
import dev.longshore.jdbc.engine.Upsert;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Publication;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.Column;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.ColumnType.Kind;
import dev.longshore.spi.Feed;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.NativeType;
import dev.longshore.spi.Relation;
import dev.longshore.spi.SessionSettings;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads into a database that has no dialect of its own, through one connection. Its DDL is taken to commit by itself. */
public final class GenericTargetDialect extends GenericDialect implements TargetDialect {
    private static final int SHORTEST_NAME_LIMIT = 30;
    private static final int LONGEST_NAME = 128;

    /** What is learnt when the session starts. */
    private record Learnt(
            Trials trials,
            OfferedTypes types,
            Markers markers,
            int maxNameBytes,
            int maxRowBytes,
            boolean caseMatters,
            boolean savepoints) {}

    private @Nullable Learnt learnt;
    private boolean publishing;
    /** By qualified table and quoted column. Not every MERGE takes the word DEFAULT. */
    private final Map<List<String>, String> defaults = new HashMap<>();

    public GenericTargetDialect(SessionSettings settings) {
        super(settings);
    }

    private Learnt learnt() {
        return requireNonNull(learnt);
    }

    @Override
    public String start(Database database, Role role) throws SQLException {
        DatabaseMetaData metadata = database.connection().getMetaData();
        if (!metadata.supportsTransactions()) {
            throw new LoadException(
                    Reason.UNUSABLE_DATABASE,
                    "The target has no transactions, without which rows could be lost or doubled; it can only be a source.");
        }
        int nameLimit = IntStream.of(metadata.getMaxTableNameLength(), metadata.getMaxColumnNameLength(), LONGEST_NAME)
                .filter(limit -> limit > 0)
                .min()
                .orElseThrow();
        if (nameLimit < SHORTEST_NAME_LIMIT) {
            throw new LoadException(
                    Reason.UNUSABLE_DATABASE,
                    "The target's names are limited to " + nameLimit + " bytes, and staging needs "
                            + SHORTEST_NAME_LIMIT + ".");
        }
        String schema = super.start(database, role);
        var trials = new Trials(database);
        learnt = new Learnt(
                trials,
                new OfferedTypes(database, trials),
                new Markers(database, this),
                nameLimit,
                metadata.getMaxRowSize(),
                metadata.supportsMixedCaseQuotedIdentifiers(),
                trials.hasSavepoints());
        return schema;
    }

    @Override
    public int maxSessions() {
        return 1;
    }

    @Override
    public Creation creation() {
        return Creation.CREATE_THEN_FILL;
    }

    @Override
    public String foldName(String table) {
        return learnt().caseMatters()
                ? table.stripTrailing()
                : table.stripTrailing().toUpperCase(Locale.ROOT);
    }

    @Override
    public String now() {
        return "CAST(" + Instant.now().getEpochSecond() + " AS " + bigint() + ")";
    }

    private String bigint() {
        return learnt().types()
                .nearest(ColumnType.sized(Kind.INTEGER, Long.SIZE))
                .map(SqlType::declared)
                .orElse("BIGINT");
    }

    @Override
    public String textType() {
        return learnt().types().longText().declared();
    }

    @Override
    public String nameType() {
        return learnt().types().text(LONGEST_NAME).declared();
    }

    @Override
    public int maxNameBytes() {
        return learnt().maxNameBytes();
    }

    @Override
    public boolean hasSavepoints() {
        return learnt().savepoints();
    }

    @Override
    public String oneRow(String values) {
        return learnt().trials().oneRow(values);
    }

    @Override
    public List<String> tablesStartingWith(Database database, String prefix) throws SQLException {
        return List.copyOf(Catalog.tables(database, prefix).keySet());
    }

    @Override
    public List<String> createIfMissing(Database database, String table, String columns) throws SQLException {
        return Catalog.exists(database, table)
                ? List.of()
                : List.of("CREATE TABLE " + database.qualify(table) + " (" + columns.replace("BIGINT", bigint()) + ")");
    }

    @Override
    public List<String> dropIfExists(Database database, String table) throws SQLException {
        return Catalog.exists(database, table) ? List.of("DROP TABLE " + database.qualify(table)) : List.of();
    }

    @Override
    public Optional<List<TargetColumn>> existingColumns(Database database, String table) throws SQLException {
        if (Catalog.tables(database, table).get(table) == Relation.Kind.VIEW) {
            throw TargetDialect.notATable(table);
        }
        List<TargetColumn> columns = new ArrayList<>();
        for (Catalog.Entry entry : Catalog.columns(database, table)) {
            defaults.put(
                    List.of(database.qualify(table), quote(entry.name())),
                    entry.fallback().orElse("NULL"));
            Column column = tried(
                    column(entry.name(), entry.type(), entry.nullable()),
                    entry.fraction().orElse(9));
            if (entry.identity()) {
                // JDBC can't move its sequence past loaded values, so the table's next INSERT would fail.
                column = retyped(column, ColumnType.of(Kind.OTHER), "identity column");
            }
            columns.add(new TargetColumn(
                    column,
                    column.nativeType().declared(),
                    TargetColumn.Filling.of(
                            entry.generated(),
                            entry.identity() || entry.fallback().isPresent())));
        }
        return Optional.of(columns).filter(found -> !found.isEmpty());
    }

    @Override
    public Optional<TargetColumn> newColumn(Database database, Column source) throws SQLException {
        Optional<SqlType> type = learnt().types().nearest(source.type());
        if (type.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(created(tried(column(source.name(), type.get(), source.nullable()), 9)))
                .filter(made -> made.column().type().kind() != Kind.OTHER);
    }

    @Override
    public TargetColumn declaredColumn(Database database, Column source, String type) throws SQLException {
        return created(
                tried(TargetDialect.super.declaredColumn(database, source, type).column(), 9));
    }

    private static TargetColumn created(Column column) {
        return TargetColumn.created(column, column.type(), column.nativeType());
    }

    /** The column with what it was seen to keep of a second's fraction, or of a float's bits. */
    private Column tried(Column column, int mostPlaces) throws SQLException {
        Kind kind = column.type().kind();
        String declared = column.nativeType().declared();
        Trials trials = learnt().trials();
        if (kind == Kind.TIME || kind == Kind.TIMESTAMP || kind == Kind.INSTANT) {
            int places = Math.min(mostPlaces, trials.fraction(declared, kind));
            return retyped(column, places < 0 ? ColumnType.of(Kind.OTHER) : new ColumnType(kind, 0, places), declared);
        }
        return kind == Kind.FLOAT && !trials.keeps(declared, Math.nextUp(1.0))
                ? retyped(column, ColumnType.sized(kind, Float.SIZE), declared)
                : column;
    }

    private static Column retyped(Column column, ColumnType type, String declared) {
        return new Column(
                column.name(),
                type,
                column.nullable(),
                new NativeType(
                        column.nativeType().family(),
                        declared,
                        column.nativeType().encoding()));
    }

    @Override
    public List<TargetColumn> withinLimits(List<TargetColumn> columns, List<String> key) {
        OfferedTypes types = learnt().types();
        List<TargetColumn> limited = new ArrayList<>();
        for (TargetColumn each : columns) {
            limited.add(
                    !key.contains(each.name())
                            ? each
                            : types.forKey(each.column().type())
                                    .map(type -> created(column(
                                            each.name(), type, each.column().nullable())))
                                    .orElse(each));
        }
        List<TargetColumn> widestFirst = limited.stream()
                .filter(each -> each.column().type().kind() == Kind.TEXT && !key.contains(each.name()))
                .sorted(Comparator.comparingInt(each -> -each.column().type().size()))
                .toList();
        long bytes = limited.stream()
                .mapToLong(each -> types.rowBytes(each.column().type()))
                .sum();
        for (TargetColumn wide : widestFirst) {
            if (learnt().maxRowBytes() > 0 && bytes > learnt().maxRowBytes()) {
                Column outside =
                        column(wide.name(), types.longText(), wide.column().nullable());
                bytes -= types.rowBytes(wide.column().type()) - types.rowBytes(outside.type());
                limited.set(limited.indexOf(wide), created(outside));
            }
        }
        return limited;
    }

    @Override
    public List<ForeignKey> referrers(Database database, String table) throws SQLException {
        return MetadataKeys.referrers(database, table);
    }

    @Override
    public List<UniqueKey> uniqueKeys(Database database, String table) throws SQLException {
        return Catalog.uniqueKeys(database, table);
    }

    @Override
    public Publication fill(Database database, String table, Layout layout, Feed feed) throws SQLException {
        return BatchInsert.fill(
                database,
                table,
                layout,
                feed,
                (batch, index) -> new TryingWriter(batch, index, database, learnt().trials(), learnt().types()));
    }

    @Override
    public <T> T excludingOthers(Database database, Database.Work<T> publication) throws SQLException {
        publishing = true;
        try {
            return publication.run();
        } finally {
            publishing = false;
            database.orBreak(learnt().markers()::release);
        }
    }

    @Override
    public void lockTargets(Database database, List<String> tables) throws SQLException {
        if (publishing) {
            // Undoing a failed publication locks again, what this session holds already.
            publishing = false;
            learnt().markers().take(tables);
        }
    }

    @Override
    public boolean checksKeysRowByRow() {
        return true;
    }

    @Override
    public String insertInto(String qualifiedTable, String columns) {
        return "INSERT INTO " + qualifiedTable + " (" + columns + ")";
    }

    @Override
    public String upsert(Upsert upsert) {
        String assignments = Stream.concat(
                        upsert.updated().stream().map(column -> column + " = longshore_new." + column),
                        upsert.reset().stream()
                                .map(column -> column + " = "
                                        + defaults.getOrDefault(List.of(upsert.table(), column), "DEFAULT")))
                .collect(Collectors.joining(", "));
        return "MERGE INTO %s longshore_old USING (%s) longshore_new ON (%s)%s WHEN NOT MATCHED THEN INSERT (%s) VALUES (longshore_new.%s)%s"
                .formatted(
                        upsert.table(),
                        upsert.rows(),
                        matching(upsert.key()),
                        assignments.isEmpty() ? "" : " WHEN MATCHED THEN UPDATE SET " + assignments,
                        String.join(", ", upsert.columns()),
                        String.join(", longshore_new.", upsert.columns()),
                        vendor == Vendor.SQL_SERVER ? ";" : "");
    }

    private static String matching(List<String> quotedColumns) {
        return quotedColumns.stream()
                .map(column -> "longshore_old." + column + " = longshore_new." + column)
                .collect(Collectors.joining(" AND "));
    }

    /** The target compares by its own collations, which metadata doesn't name. Its key refuses new rows that repeat. */
    @Override
    public String comparedAsIn(Database database, String table, List<String> columns, String query) {
        String matching = matching(columns.stream().map(this::quote).toList());
        return "SELECT "
                + columns.stream()
                        .map(this::quote)
                        .map(column -> "COALESCE(longshore_old.%1$s, longshore_new.%1$s) AS %1$s".formatted(column))
                        .collect(Collectors.joining(", "))
                + " FROM (" + query + ") longshore_new LEFT JOIN " + database.qualify(table) + " longshore_old ON "
                + matching;
    }

    @Override
    public String among(List<String> values, String query, List<String> queryColumns) {
        return TargetDialect.exists(values, query, queryColumns);
    }

    /** No sequence is loaded. But rows that are replaced in place are looked up in staging, which needs an index by now. */
    @Override
    public void advanceSequences(Database database, String staging, Layout layout) throws SQLException {
        List<ForeignKey> referrers =
                layout.table().mode() == Mode.REPLACE ? referrers(database, layout.name()) : List.of();
        Collection<List<String>> indexed =
                Catalog.indexes(database, staging, false).values();
        int count = indexed.size();
        for (UniqueKey key : referrers.isEmpty() ? List.<UniqueKey>of() : uniqueKeys(database, layout.name())) {
            if (key.columns().stream().allMatch(layout::loads) && !indexed.contains(key.columns())) {
                database.execute("CREATE INDEX " + quote(staging.substring(1) + count++) + " ON "
                        + database.qualify(staging) + " (" + database.quoteAll(key.columns().stream()) + ")");
            }
        }
    }

    @Override
    public String asInput(String rows, String step) {
        throw new LoadException(
                Reason.INVALID_SPEC,
                "transform needs a target whose driver is bundled; for this one, change the rows at the source with query or expression.");
    }

    @Override
    public boolean isSyntaxError(SQLException error) {
        return error.getSQLState() == null || error.getSQLState().equals("42000");
    }
}
