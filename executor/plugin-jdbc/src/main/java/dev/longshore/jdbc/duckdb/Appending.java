package dev.longshore.jdbc.duckdb;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.Layout;
import dev.longshore.jdbc.engine.TargetColumn;
import dev.longshore.protocol.Publication;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.spi.ColumnType.Kind;
import dev.longshore.spi.Feed;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.RowWriter;
import dev.longshore.spi.UnfitValueException;
import dev.longshore.spi.ValueWriter;
import java.sql.SQLException;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/**
 * Fills a table through the appender, within the open transaction. The appender lacks some types, and checks no JSON.
 * A table with such a column is filled through a temporary one that holds its text.
 */
final class Appending implements RowWriter {
    /** Left to itself, the appender holds 200,000 rows of any size. */
    private static final long FLUSH_BYTES = 4 << 20;

    private static final long BYTES_PER_VALUE = 16;
    private static final String SCRATCH = "_longshore_text";

    private final Database database;
    private final Layout layout;
    private final DuckDBAppender appender;
    private long rows;
    private long heldBytes;
    private boolean inRow;

    private Appending(Database database, Layout layout, DuckDBAppender appender) {
        this.database = database;
        this.layout = layout;
        this.appender = appender;
    }

    static Publication fill(Database database, String table, Layout layout, Feed feed) throws SQLException {
        if (layout.columns().stream().noneMatch(Appending::asText)) {
            return append(database, database.connection().getCatalog(), database.schema(), table, layout, feed);
        }
        database.execute("CREATE TEMP TABLE " + SCRATCH + " ("
                + eachColumn(layout, (name, column) -> name + " " + (asText(column) ? "VARCHAR" : column.stagingType()))
                + ")");
        Publication filled = append(database, "temp", "main", SCRATCH, layout, feed);
        for (int i = 0; i < layout.columns().size(); i++) {
            if (asText(layout.columns().get(i))) {
                requireUnchanged(database, layout, i);
            }
        }
        database.execute("INSERT INTO " + database.qualify(table) + " SELECT "
                + eachColumn(layout, (name, column) -> name + "::" + column.stagingType()) + " FROM temp." + SCRATCH);
        database.execute("DROP TABLE temp." + SCRATCH);
        return filled;
    }

    static boolean asText(TargetColumn column) {
        return switch (column.column().type().kind()) {
            case TEXT ->
                !column.stagingType().equalsIgnoreCase("VARCHAR")
                        && !column.column().nativeType().encoding().equals("VARCHAR");
            case TIME -> column.column().type().scale() > 6;
            case DECIMAL -> column.column().type().size() == 0;
            case SPAN, BITS -> true;
            case BOOLEAN, INTEGER, FLOAT, BYTES, DATE, TIMESTAMP, INSTANT, UUID, ANY, OTHER -> false;
        };
    }

    private static String eachColumn(Layout layout, BiFunction<String, TargetColumn, String> sql) {
        return IntStream.range(0, layout.columns().size())
                .mapToObj(i -> sql.apply("c" + i, layout.columns().get(i)))
                .collect(Collectors.joining(", "));
    }

    /** Text that came from the source must read back as it was, since a cast rounds and skips in silence. */
    private static void requireUnchanged(Database database, Layout layout, int index) throws SQLException {
        TargetColumn column = layout.columns().get(index);
        String text = "c" + index;
        String cast = "TRY_CAST(" + text + " AS " + column.stagingType() + ")";
        String changed = layout.source(index).type().kind() == Kind.TEXT
                        && (column.column().type().kind() == Kind.TEXT || layout.verbatim(index))
                ? cast + "::VARCHAR IS DISTINCT FROM " + text
                : cast + " IS NULL AND " + text + " IS NOT NULL";
        long row = database.numbers("SELECT min(rowid) FILTER (" + changed + ") - min(rowid) + 1 FROM temp." + SCRATCH)
                .get(0);
        if (row > 0) {
            throw new UnfitValueException(
                            "a value that isn't one of " + column.declaredType() + " as DuckDB prints them")
                    .at(layout.name(), column.name(), row, Split.WHOLE);
        }
    }

    private static Publication append(
            Database database, String catalog, String schema, String table, Layout layout, Feed feed)
            throws SQLException {
        DuckDBAppender appender =
                database.connection().unwrap(DuckDBConnection.class).createAppender(catalog, schema, table);
        try (appender) {
            Appending appending = new Appending(database, layout, appender);
            long bytes = feed.into(() -> appending);
            // Closing flushes too, but keeps quiet about a failure.
            appending.flush();
            return new Publication(layout.name(), appending.rows, bytes);
        }
    }

    @Override
    public ValueWriter column(int index) {
        return layout.writer(index, new AppendedValues(this, layout.columns().get(index)));
    }

    /** Ready for the row's next value. */
    DuckDBAppender next(long contentBytes) throws SQLException {
        if (!inRow) {
            appender.beginRow();
            inRow = true;
        }
        heldBytes += BYTES_PER_VALUE + contentBytes;
        return appender;
    }

    LoadException failure(TargetColumn column, SQLException error) {
        return database.failure(
                "writing table " + layout.name() + ", column " + column.name() + ", row " + (rows + 1), error);
    }

    @Override
    public void endRow() {
        try {
            appender.endRow();
            inRow = false;
            rows++;
            if (heldBytes >= FLUSH_BYTES) {
                flush();
            }
        } catch (SQLException e) {
            throw database.failure("writing table " + layout.name() + ", row " + (rows + 1), e);
        }
    }

    private void flush() {
        try {
            database.requireUsable();
            appender.flush();
        } catch (SQLException e) {
            // DuckDB doesn't say which key a row repeats.
            String keys = Stream.of(
                            layout.table().shape().primaryKey(),
                            layout.table().write().keys())
                    .filter(key -> !key.isEmpty() && database.reason(e) == Reason.CONSTRAINT_VIOLATED)
                    .map(key -> ", with the key (" + String.join(", ", key) + ")")
                    .collect(Collectors.joining());
            throw database.failure("writing table " + layout.name() + " up to row " + rows + keys, e);
        }
        heldBytes = 0;
    }
}
