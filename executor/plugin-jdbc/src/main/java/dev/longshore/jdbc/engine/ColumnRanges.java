package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.SplitRule;
import dev.longshore.spi.Column;
import dev.longshore.spi.SourceTable;
import dev.longshore.spi.TableShape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Cuts a table into ranges of one column, and selects a split's rows. Every bound is a value that the source sampled,
 * sorted and printed itself, so the ranges tile the table under any collation. A poor sample only makes them uneven.
 */
public final class ColumnRanges {
    /** The source reports about two values for each such part of a slice, however large its sample is. */
    private static final int STEPS_PER_SLICE = 8;

    /** Bounds are stored and sent with each task, so a longer value never becomes one. */
    private static final int MAX_BOUND_CHARACTERS = 256;

    /**
     * Of the sample's distinct values in order, those that begin an equal range, or that complete a step of the total
     * weight or follow one that does. The last two ensure that a heavy value comes with its successor.
     */
    private static final String MARKS = """
            WITH sampled AS (SELECT %1$s AS v, %2$s AS weight FROM %3$s),
            grouped AS (SELECT v, SUM(weight) AS weight FROM sampled GROUP BY v),
            placed AS (SELECT v, weight, %4$s AS place FROM grouped),
            spanned AS (SELECT v, weight, place, %9$s FROM placed),
            summed AS (SELECT v, weight, place, SUM(weight) OVER (PARTITION BY v IS NULL ORDER BY v) - weight AS below,
                SUM(weight) OVER () AS total, lowest, highest FROM spanned),
            ranged AS (SELECT v, weight, below, total,
                CASE WHEN place < highest THEN FLOOR((place - lowest) * %5$s / (highest - lowest))
                  WHEN place = highest THEN %5$s - 1 ELSE -1 END AS range_no FROM summed),
            paired AS (SELECT v, weight, below, total, LAG(below) OVER ascending AS earlier,
                range_no <> LAG(range_no) OVER ascending AS begins_range
              FROM ranged WINDOW ascending AS (PARTITION BY v IS NULL ORDER BY v))
            SELECT v IS NULL AS missing, CASE WHEN CHAR_LENGTH(%6$s) <= %7$s THEN %6$s END AS bound,
              below, weight, begins_range, total
            FROM paired
            WHERE earlier IS NULL OR begins_range OR FLOOR(earlier * %8$s / total) <> FLOOR((below + weight) * %8$s / total)
            ORDER BY below""";

    /** MariaDB works MIN and MAX of a window out anew for each row, which takes quadratic time. */
    private static final String EXTREMES = """
            FIRST_VALUE(place) OVER (ORDER BY place IS NULL, place ROWS UNBOUNDED PRECEDING) AS lowest,
            FIRST_VALUE(place) OVER (ORDER BY place IS NULL, place DESC ROWS UNBOUNDED PRECEDING) AS highest""";

    private final Database database;
    private final RangeDialect dialect;

    public ColumnRanges(Database database, RangeDialect dialect) {
        this.database = database;
        this.dialect = dialect;
    }

    /** Refuses a column that the source can't sort and compare. Reads no row. */
    public void requireOrdered(SourceQuery query, Column column) throws SQLException {
        String value = dialect.comparable(column);
        try {
            database.execute("SELECT " + value + " FROM " + query.relation() + " WHERE " + value + " >= NULL AND "
                    + value + " < NULL ORDER BY 1 LIMIT 0");
        } catch (SQLException e) {
            if (dialect.meansUnordered(e)) {
                throw SplitColumn.refused(
                        query.table(),
                        column.name(),
                        "its type " + column.nativeType().declared() + " has no order; choose another split.column");
            }
            throw e;
        }
    }

    /** For a plan: "6 splits by …". */
    public String note(Column column, SplitRule.Strategy strategy) {
        if (position(column, strategy).isPresent()) {
            return "equal ranges of " + column.name();
        }
        return (strategy == SplitRule.Strategy.COUNT ? "equal row counts of " : "ranges of ") + column.name();
    }

    private Optional<String> position(Column column, SplitRule.Strategy strategy) {
        return dialect.position(column, "v").filter(sql -> strategy == SplitRule.Strategy.CONDITION);
    }

    /** @param sampledRows what follows FROM to read a random part of the table */
    public Cut cut(
            SourceTable table,
            Column column,
            SplitRule.Strategy strategy,
            String sampledRows,
            long estimatedBytes,
            int slices)
            throws SQLException {
        record Row(boolean missing, Sample.Mark mark, long total) {}
        // The account may have no right to read the others.
        Set<String> loaded = table.unchanged().keySet();
        List<Column> weighed = table.base().columns().stream()
                .filter(each -> each.equals(column) || loaded.contains(each.name()))
                .toList();
        List<Row> rows = database.firstRows(
                MARKS.formatted(
                        dialect.comparable(column),
                        strategy == SplitRule.Strategy.COUNT
                                ? "1"
                                : dialect.rowBytes(new TableShape(weighed, List.of())),
                        sampledRows,
                        position(column, strategy).orElse("0"),
                        slices,
                        dialect.text(column, "v"),
                        MAX_BOUND_CHARACTERS,
                        slices * STEPS_PER_SLICE,
                        position(column, strategy).isPresent() ? EXTREMES : "0 AS lowest, 0 AS highest"),
                Integer.MAX_VALUE,
                row -> new Row(
                        row.getBoolean(1),
                        new Sample.Mark(
                                Optional.ofNullable(row.getString(2)),
                                row.getLong(3),
                                row.getLong(4),
                                row.getBoolean(5)),
                        row.getLong(6)));
        if (rows.isEmpty()) {
            return Cut.whole(estimatedBytes);
        }
        Sample sample = new Sample(
                rows.stream().filter(row -> !row.missing()).map(Row::mark).toList(),
                rows.stream()
                        .filter(Row::missing)
                        .mapToLong(row -> row.mark().weight())
                        .sum(),
                rows.get(0).total());
        // NOT NULL alone is no proof: it may never have been validated, or not hold in an heir.
        boolean neverNull = !column.nullable() && table.base().primaryKey().contains(column.name());
        return sample.cut(column.name(), !neverNull, estimatedBytes, slices);
    }

    /** Empty for the whole table. */
    public String condition(SourceTable table, Split split) {
        Column column = SplitColumn.named(table, split.column());
        String value = dialect.comparable(column);
        List<String> limits = new ArrayList<>();
        split.lower().ifPresent(bound -> limits.add(value + " >= " + dialect.literal(column, bound)));
        split.upper().ifPresent(bound -> limits.add(value + " < " + dialect.literal(column, bound)));
        if (!split.values()) {
            return dialect.isNull(value);
        }
        if (limits.isEmpty()) {
            return split.nulls() ? "" : value + " IS NOT NULL";
        }
        return String.join(" AND ", limits) + (split.nulls() ? " OR " + dialect.isNull(value) : "");
    }
}
