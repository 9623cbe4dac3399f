package dev.longshore.jdbc.engine;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.SplitRule;
import dev.longshore.spi.Column;
import dev.longshore.spi.Estimate;
import dev.longshore.spi.SourceTable;
import dev.longshore.spi.TableShape;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Sizes what a {@link JdbcSource} reads, and cuts it into ranges of a column where its dialect can. */
final class ResultCutter {
    private static final int ROWS_FOR_WIDTH = 100;
    private static final int SAMPLED_ROWS_PER_SLICE = 1024;
    private static final int MIN_SAMPLED_ROWS = 16_384;
    private static final int MAX_SAMPLED_ROWS = 524_288;

    /** @param column empty for one reader */
    private record Choice(Estimate estimate, Optional<Column> column) {}

    private final Database database;
    private final SourceDialect dialect;

    /** Counting reads all the rows, so those of each query are counted once. */
    private final Map<String, Long> countedBytes = new HashMap<>();

    ResultCutter(Database database, SourceDialect dialect) {
        this.database = database;
        this.dialect = dialect;
    }

    Estimate estimate(SourceQuery query, SplitRule rule) throws SQLException {
        return choose(query, rule).estimate();
    }

    Cut cut(SourceQuery query, SplitRule rule, int slices) throws SQLException {
        Choice choice = slices <= 1 ? oneReader(bytes(query), "") : choose(query, rule);
        long bytes = choice.estimate().bytes();
        if (choice.column().isEmpty()) {
            return Cut.whole(bytes);
        }
        RangeDialect ranges = dialect.ranges(database).orElseThrow();
        long wanted = Math.max(MIN_SAMPLED_ROWS, Math.min(MAX_SAMPLED_ROWS, (long) slices * SAMPLED_ROWS_PER_SLICE));
        double fraction = wanted * width(query) / Math.max(1, bytes);
        String sample = query.rows(fraction > 0 && fraction < 1 ? ranges.byChance(fraction) : "");
        return new ColumnRanges(database, ranges)
                .cut(query.table(), choice.column().get(), rule.strategy(), sample, bytes, slices);
    }

    /** Empty for the whole table. */
    String condition(SourceTable table, Split split) {
        if (split.equals(Split.WHOLE)) {
            return "";
        }
        RangeDialect ranges = dialect.ranges(database)
                .filter(any -> split.method() == Cut.Method.COLUMN)
                .orElseThrow(
                        () -> new IllegalArgumentException("Table " + table.name() + " was never cut into " + split));
        return new ColumnRanges(database, ranges).condition(table, split);
    }

    private Choice choose(SourceQuery query, SplitRule rule) throws SQLException {
        // A misspelt column is refused even where it isn't used, so that a manifest means the same on every database.
        Optional<Column> column = SplitColumn.of(query.table(), rule);
        long bytes = bytes(query);
        Optional<RangeDialect> dialectOfRanges = dialect.ranges(database);
        if (dialectOfRanges.isEmpty()) {
            return oneReader(bytes, "this database can't share a snapshot");
        }
        Optional<String> obstacle = SplitColumn.obstacle(query.table(), column);
        if (obstacle.isEmpty()) {
            obstacle = dialect.doubt(database, query.select(""));
        }
        if (obstacle.isPresent()) {
            return oneReader(bytes, obstacle.get());
        }
        var ranges = new ColumnRanges(database, dialectOfRanges.get());
        if (!rule.column().isEmpty()) {
            ranges.requireOrdered(query, column.orElseThrow());
        }
        // Only a stored table has a key.
        boolean plain = query.choosingRows().isEmpty()
                && !query.table().base().primaryKey().isEmpty();
        return SplitColumn.unrepeatable(
                        query, plain ? Optional.empty() : Steadiness.doubt(database, dialectOfRanges.get(), query))
                .map(why -> oneReader(bytes, why))
                .orElseGet(() -> new Choice(
                        new Estimate(bytes, true, ranges.note(column.orElseThrow(), rule.strategy())), column));
    }

    private static Choice oneReader(long bytes, String why) {
        return new Choice(Estimate.oneReader(bytes, why), Optional.empty());
    }

    private long bytes(SourceQuery query) throws SQLException {
        OptionalLong stored = query.table().selection().isQuery()
                ? OptionalLong.empty()
                : dialect.estimateBytes(database, query.table().name());
        if (stored.isPresent()) {
            return (long) (stored.getAsLong()
                    * (query.filtered() ? dialect.scannedShare(database, query.relation(), query.where("")) : 1));
        }
        Long bytes = countedBytes.get(query.select(""));
        if (bytes == null) {
            bytes = (long) (database.count(query.rows("")) * width(query));
            countedBytes.put(query.select(""), bytes);
        }
        return bytes;
    }

    /** By the server where it can say, since the rows themselves may be too large to hold. */
    private double width(SourceQuery query) throws SQLException {
        Optional<RangeDialect> ranges = dialect.ranges(database);
        List<Long> widths = ranges.isPresent()
                ? database.firstRows(
                        "SELECT " + ranges.get().rowBytes(query.table().base()) + " FROM " + query.rows(""),
                        ROWS_FOR_WIDTH,
                        row -> row.getLong(1))
                : database.firstRows(
                        query.select(""),
                        ROWS_FOR_WIDTH,
                        row -> width(row, query.table().shape()));
        return widths.stream().mapToLong(Long::longValue).average().orElse(0);
    }

    private static long width(ResultSet row, TableShape shape) throws SQLException {
        long bytes = 0;
        for (int i = 1; i <= shape.columns().size(); i++) {
            bytes += switch (shape.columns().get(i - 1).type().kind()) {
                case TEXT, ANY -> requireNonNullElse(row.getString(i), "").length() + 1;
                case BYTES -> requireNonNullElse(row.getBytes(i), new byte[0]).length + 1;
                default -> Long.BYTES;
            };
        }
        return bytes;
    }
}
