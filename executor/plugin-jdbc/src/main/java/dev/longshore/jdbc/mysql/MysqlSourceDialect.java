package dev.longshore.jdbc.mysql;

import dev.longshore.jdbc.blueprints.MysqlBlueprints;
import dev.longshore.jdbc.engine.ColumnReader;
import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.RangeDialect;
import dev.longshore.jdbc.engine.Role;
import dev.longshore.jdbc.engine.SourceDialect;
import dev.longshore.jdbc.engine.TargetColumn;
import dev.longshore.jdbc.engine.TimeDialect;
import dev.longshore.spi.Blueprint;
import dev.longshore.spi.Column;
import dev.longshore.spi.Selection;
import dev.longshore.spi.SourceTable;
import dev.longshore.spi.TableShape;
import dev.longshore.spi.ValueWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** How MySQL and MariaDB are read. */
final class MysqlSourceDialect extends MysqlDialect implements SourceDialect {
    /** The rest of a result must be read before its session is of use again. After this long, the session goes. */
    private static final Duration LONGEST_DRAIN = Duration.ofSeconds(1);

    /** The size of a table whose statistics were never gathered. Its rows are counted instead, like a view's. */
    private static final long PAGE_BYTES = 16 << 10;

    private Selection selection = Selection.of("");

    /** Says what the calls that follow concern. */
    void turnTo(SourceTable table) {
        selection = table.selection();
    }

    @Override
    public String start(Database database, Role role) throws SQLException {
        MysqlFieldCodec.putFirst(database.connection());
        return super.start(database, role);
    }

    @Override
    public Optional<TableShape> shape(Database database, String table) throws SQLException {
        List<Column> columns = MysqlTypes.columns(database, table, Role.SOURCE).stream()
                .map(TargetColumn::column)
                .toList();
        if (columns.isEmpty()) {
            return Optional.empty();
        }
        List<String> key = database.strings(
                "SELECT column_name FROM information_schema.statistics"
                        + " WHERE table_schema = ? AND table_name = ? AND index_name = 'PRIMARY' ORDER BY seq_in_index",
                database.schema(),
                table);
        // The account may see only a part of the key.
        boolean whole = columns.stream().map(Column::name).toList().containsAll(key);
        return Optional.of(new TableShape(columns, whole ? key : List.of()));
    }

    @Override
    public void begin(Database database, Role role) throws SQLException {
        database.execute("START TRANSACTION");
    }

    @Override
    public void end(Database database, boolean commit) throws SQLException {
        database.execute("ROLLBACK");
    }

    @Override
    public void pinSnapshot(Database database) throws SQLException {
        database.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    }

    @Override
    public String selected(Column column, String sql) {
        return MysqlValues.selected(column, sql);
    }

    @Override
    public ColumnReader reader(Column column, int index, ValueWriter writer) {
        return MysqlValues.reader(column, index, writer);
    }

    @Override
    public boolean keepsInvalidDates() {
        return true;
    }

    @Override
    public TimeDialect times() {
        return new MysqlTimes();
    }

    @Override
    public Optional<RangeDialect> ranges(Database database) {
        return Optional.of(mysqlRanges(database));
    }

    MysqlRanges mysqlRanges(Database database) {
        return new MysqlRanges(database, selection.isQuery());
    }

    @Override
    public Optional<String> doubt(Database database, String select) throws SQLException {
        return TablesRead.by(database, selection, select).withoutSnapshots().stream()
                .findFirst();
    }

    @Override
    public double scannedShare(Database database, String qualifiedTable, String where) throws SQLException {
        return Math.min(
                1,
                (double) KeyProbe.rowsVisited(database, qualifiedTable + where)
                        / KeyProbe.rowsVisited(database, qualifiedTable));
    }

    /** The driver counts rows, not bytes, and any row may be the largest. */
    @Override
    public int fetchSize() {
        return 1;
    }

    @Override
    public void leave(ResultSet rows) {
        socket().closeAfter(LONGEST_DRAIN);
    }

    @Override
    public OptionalLong estimateBytes(Database database, String table) throws SQLException {
        return database
                .query(
                        "SELECT data_length FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                        row -> row.getLong(1),
                        database.schema(),
                        table)
                .stream()
                .mapToLong(Long::longValue)
                .filter(bytes -> bytes > PAGE_BYTES)
                .findFirst();
    }

    @Override
    public Blueprint blueprint(Database database, String table) throws SQLException {
        return MysqlBlueprints.read(database, table);
    }
}
