package dev.longshore.jdbc.postgres;

import dev.longshore.jdbc.engine.ColumnRanges;
import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.SourceQuery;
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
import java.util.regex.Pattern;

/** Sizes a relation, and chooses between page ranges, ranges of a column and one reader. */
final class Cutter {
    private static final int FIRST_VERSION_WITH_PAGE_RANGES = 14;
    private static final int ROWS_FOR_WIDTH = 1000;
    private static final Pattern PLANNED_ROWS = Pattern.compile("\\(cost=\\S+ rows=(\\d+)");

    /** Rows of one page tend to have neighbouring values, so pages are what a sample needs enough of. */
    private static final int SAMPLED_PAGES_PER_SLICE = 64;

    private static final int MIN_SAMPLED_PAGES = 1024;
    private static final int MAX_SAMPLED_PAGES = 32_768;

    /** Where rows are drawn one by one, this many stand for a page. */
    private static final int ROWS_PER_PAGE = 16;

    /**
     * @param parts empty for a view or a foreign table
     * @param units what a sample is drawn from: pages, or groups of {@link #ROWS_PER_PAGE} rows
     * @param share of the parts that {@code bytes} stands for
     */
    private record Size(long bytes, long units, List<SourceCatalog.Storage> parts, double share) {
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

    Estimate estimate(SourceCatalog.Found found, SourceQuery query, SplitRule rule) throws SQLException {
        return choose(found, query, size(found, query), rule).estimate();
    }

    Cut cut(SourceCatalog.Found found, SourceQuery query, SplitRule rule, int slices) throws SQLException {
        Size size = size(found, query);
        Choice choice = choose(found, query, size, rule);
        if (slices <= 1 || !choice.estimate().splittable()) {
            return Cut.whole(size.bytes());
        }
        return choice.column().isEmpty()
                ? PageRanges.cut(size.parts(), slices, size.share())
                : ranges.cut(
                        query.table(),
                        choice.column().get(),
                        rule.strategy(),
                        sample(query, choice.column().get(), size, slices),
                        size.bytes(),
                        slices);
    }

    /** Empty for the whole table. */
    String condition(SourceTable table, Split split) {
        return switch (split.method()) {
            case PAGES -> PageRanges.condition(split);
            case COLUMN -> ranges.condition(table, split);
        };
    }

    private Choice choose(SourceCatalog.Found found, SourceQuery query, Size size, SplitRule rule) throws SQLException {
        Optional<Column> column = SplitColumn.of(query.table(), rule);
        boolean pages = rule.strategy() == SplitRule.Strategy.AUTO
                && size.heap()
                && database.connection().getMetaData().getDatabaseMajorVersion() >= FIRST_VERSION_WITH_PAGE_RANGES
                && catalog.showsPages(found);
        if (column.isPresent() && (!pages || !rule.column().isEmpty())) {
            ranges.requireOrdered(query, column.get());
        }
        Optional<String> doubt = Repeatability.doubt(database, query);
        if (doubt.isEmpty() && !pages) {
            doubt = Repeatability.doubt(database, found);
        }
        Optional<String> obstacle = SplitColumn.unrepeatable(query, doubt)
                .or(() -> pages ? Optional.empty() : SplitColumn.obstacle(query.table(), column));
        if (obstacle.isPresent()) {
            return new Choice(Estimate.oneReader(size.bytes(), obstacle.get()), Optional.empty());
        }
        return pages
                ? new Choice(new Estimate(size.bytes(), true, "page ranges"), Optional.empty())
                : new Choice(
                        new Estimate(size.bytes(), true, ranges.note(column.orElseThrow(), rule.strategy())), column);
    }

    private Size size(SourceCatalog.Found found, SourceQuery query) throws SQLException {
        if (found.kind() != 'v' && found.kind() != 'f') {
            List<SourceCatalog.Storage> parts = catalog.storage(found);
            double share = query.filtered() ? scannedShare(query) : 1;
            return new Size(
                    (long) (share
                            * parts.stream()
                                    .mapToLong(SourceCatalog.Storage::bytes)
                                    .sum()),
                    parts.stream().mapToLong(SourceCatalog.Storage::pages).sum(),
                    parts,
                    share);
        }
        String select = query.select("");
        Size size = viewSizes.get(select);
        if (size == null) {
            long rows = database.count(GivingWay.around("SELECT true FROM " + query.rows("")));
            long width = database.numbers("SELECT avg(pg_column_size(sample.*))::bigint FROM (SELECT * FROM "
                            + GivingWay.around(select) + " LIMIT " + ROWS_FOR_WIDTH + ") sample")
                    .get(0);
            size = new Size(rows * width, rows / ROWS_PER_PAGE, List.of(), 1);
            viewSizes.put(select, size);
        }
        return size;
    }

    /**
     * By the planner. A filter that no index serves leaves the size as it is: the source still reads every page, and splits
     * keep each of its scans and locks short.
     */
    private double scannedShare(SourceQuery query) throws SQLException {
        String filtered = plan(query.rows(""));
        return filtered.contains("Seq Scan")
                ? 1
                : Math.min(1, plannedRows(filtered) / plannedRows(plan(query.relation())));
    }

    private String plan(String rows) throws SQLException {
        return String.join(
                "\n", database.firstRows("EXPLAIN SELECT FROM " + rows, Integer.MAX_VALUE, row -> row.getString(1)));
    }

    /** The first line is that of the limit which {@link Database#firstRows} adds. */
    private static double plannedRows(String plan) {
        return Math.max(
                1,
                PLANNED_ROWS
                        .matcher(plan)
                        .results()
                        .skip(1)
                        .mapToDouble(rows -> Double.parseDouble(rows.group(1)))
                        .findFirst()
                        .orElse(1));
    }

    private String sample(SourceQuery query, Column column, Size size, int slices) {
        String givingWay = GivingWay.condition(database.quote(column.name()));
        long wanted = Math.max(MIN_SAMPLED_PAGES, Math.min(MAX_SAMPLED_PAGES, (long) slices * SAMPLED_PAGES_PER_SLICE));
        if (size.units() <= wanted) {
            return query.rows(givingWay);
        }
        double fraction = (double) wanted / size.units();
        return size.heap()
                ? query.relation() + " TABLESAMPLE SYSTEM (" + 100 * fraction + ") REPEATABLE (0)"
                        + query.where(givingWay)
                : query.rows("CASE WHEN " + givingWay + " THEN random() < " + fraction + " END");
    }
}
