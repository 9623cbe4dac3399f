package dev.longshore.jdbc.postgres;

import dev.longshore.jdbc.engine.ColumnRanges;
import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.SplitColumn;
import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.SplitRule;
import dev.longshore.spi.Column;
import dev.longshore.spi.Estimate;
import dev.longshore.spi.SourceTable;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Sizes a relation, and chooses between page ranges, ranges of a column and one reader. */
final class Cutter {
    private static final int FIRST_VERSION_WITH_PAGE_RANGES = 14;
    private static final int ROWS_FOR_WIDTH = 1000;

    /** Rows of one page tend to have neighbouring values, so pages are what a sample needs enough of. */
    private static final int SAMPLED_PAGES_PER_SLICE = 64;

    private static final int MIN_SAMPLED_PAGES = 1024;
    private static final int MAX_SAMPLED_PAGES = 32_768;

    /** Where rows are drawn one by one, this many stand for a page. */
    private static final int ROWS_PER_PAGE = 16;

    /**
     * @param parts empty for a view or a foreign table
     * @param units what a sample is drawn from: pages, or groups of {@link #ROWS_PER_PAGE} rows
     */
    private record Size(long bytes, long units, List<SourceCatalog.Storage> parts) {
        boolean heap() {
            return !parts.isEmpty() && parts.stream().allMatch(SourceCatalog.Storage::heap);
        }
    }

    /** @param column empty for page ranges, or for one reader */
    private record Choice(Estimate estimate, Optional<Column> column) {}

    private final Database database;
    private final SourceCatalog catalog;
    private final ColumnRanges ranges;

    /** Measuring a view runs it, so each is measured once. */
    private final Map<String, Size> viewSizes = new HashMap<>();

    Cutter(Database database, SourceCatalog catalog) {
        this.database = database;
        this.catalog = catalog;
        this.ranges = new ColumnRanges(database, new PostgresRanges(database));
    }

    Estimate estimate(SourceCatalog.Found found, SplitRule rule) throws SQLException {
        return choose(found, size(found), rule).estimate();
    }

    Cut cut(SourceCatalog.Found found, SplitRule rule, int slices) throws SQLException {
        Size size = size(found);
        Choice choice = choose(found, size, rule);
        if (slices <= 1 || !choice.estimate().splittable()) {
            return Cut.whole(size.bytes());
        }
        return choice.column().isEmpty()
                ? PageRanges.cut(size.parts(), slices)
                : ranges.cut(
                        table(found),
                        choice.column().get(),
                        rule.strategy(),
                        sample(found, choice.column().get(), size, slices),
                        size.bytes(),
                        slices);
    }

    /** A WHERE clause, or nothing for the whole table. */
    String where(SourceCatalog.Found found, Split split) {
        return switch (split.method()) {
            case PAGES -> PageRanges.where(split);
            case COLUMN -> ranges.where(table(found), split);
        };
    }

    private Choice choose(SourceCatalog.Found found, Size size, SplitRule rule) throws SQLException {
        Optional<Column> column = SplitColumn.of(table(found), rule);
        boolean pages = rule.strategy() == SplitRule.Strategy.AUTO
                && size.heap()
                && database.connection().getMetaData().getDatabaseMajorVersion() >= FIRST_VERSION_WITH_PAGE_RANGES;
        if (column.isPresent() && (!pages || !rule.column().isEmpty())) {
            ranges.requireOrdered(table(found), column.get());
        }
        if (pages) {
            return new Choice(new Estimate(size.bytes(), true, "page ranges"), Optional.empty());
        }
        Optional<String> doubt = Repeatability.doubt(database, found);
        if (doubt.isPresent()) {
            return oneReader(size, "its rows depend on " + doubt.get() + " and could differ between readers");
        }
        if (column.isEmpty()) {
            return oneReader(size, "it has no primary key and split.column names no column");
        }
        return new Choice(new Estimate(size.bytes(), true, ranges.note(column.get(), rule.strategy())), column);
    }

    private static Choice oneReader(Size size, String why) {
        return new Choice(Estimate.oneReader(size.bytes(), why), Optional.empty());
    }

    private Size size(SourceCatalog.Found found) throws SQLException {
        if (found.kind() != 'v' && found.kind() != 'f') {
            List<SourceCatalog.Storage> parts = catalog.storage(found);
            return new Size(
                    parts.stream().mapToLong(SourceCatalog.Storage::bytes).sum(),
                    parts.stream().mapToLong(SourceCatalog.Storage::pages).sum(),
                    parts);
        }
        Size size = viewSizes.get(found.name());
        if (size == null) {
            long rows = database.number("SELECT count(*) FROM " + GivingWay.around("SELECT true FROM " + found.from()));
            long width = database.number("SELECT avg(pg_column_size(sample.*))::bigint FROM (SELECT * FROM "
                    + GivingWay.around("SELECT * FROM " + found.from()) + " LIMIT " + ROWS_FOR_WIDTH + ") sample");
            size = new Size(rows * width, rows / ROWS_PER_PAGE, List.of());
            viewSizes.put(found.name(), size);
        }
        return size;
    }

    private String sample(SourceCatalog.Found found, Column column, Size size, int slices) {
        String givingWay = GivingWay.condition(database.quote(column.name()));
        long wanted = Math.max(MIN_SAMPLED_PAGES, Math.min(MAX_SAMPLED_PAGES, (long) slices * SAMPLED_PAGES_PER_SLICE));
        if (size.units() <= wanted) {
            return found.from() + " WHERE " + givingWay;
        }
        double fraction = (double) wanted / size.units();
        return found.from()
                + (size.heap()
                        ? " TABLESAMPLE SYSTEM (" + 100 * fraction + ") REPEATABLE (0) WHERE " + givingWay
                        : " WHERE CASE WHEN " + givingWay + " THEN random() < " + fraction + " END");
    }

    private static SourceTable table(SourceCatalog.Found found) {
        return new SourceTable(found.name(), found.shape());
    }
}
