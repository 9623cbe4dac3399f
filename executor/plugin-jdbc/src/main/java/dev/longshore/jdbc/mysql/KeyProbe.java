package dev.longshore.jdbc.mysql;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.protocol.Cut;
import dev.longshore.spi.Column;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;

/**
 * Cuts a table by the integer that leads its primary key, without reading it: the heaviest range is halved again and
 * again, and the optimizer's dive into the index weighs each half.
 */
final class KeyProbe {
    /** Both ends are keys that exist. */
    private record Range(BigInteger lowest, BigInteger highest, double share) {}

    private final Database database;
    private final String table;
    private final Column column;
    private final String key;

    KeyProbe(Database database, String table, Column column) {
        this.database = database;
        this.table = database.qualify(table) + " USE INDEX (PRIMARY)";
        this.column = column;
        this.key = database.quote(column.name());
    }

    Cut cut(long estimatedBytes, int slices) throws SQLException {
        Optional<BigInteger> lowest = nearest("TRUE", "ASC");
        Optional<BigInteger> highest = nearest("TRUE", "DESC");
        if (lowest.isEmpty() || highest.isEmpty()) {
            return Cut.whole(estimatedBytes);
        }
        List<Range> ranges = new ArrayList<>();
        PriorityQueue<Range> divisible =
                new PriorityQueue<>(Comparator.comparingDouble(Range::share).reversed());
        divisible.add(new Range(lowest.get(), highest.get(), 1));
        // Outlying keys take a halving each, and leave slices with next to nothing in them.
        while (!divisible.isEmpty()
                && divisible.element().share() > 1.5 / slices
                && ranges.size() + divisible.size() < 2 * slices + Long.SIZE) {
            Range range = divisible.remove();
            List<Range> halves = halve(range);
            if (halves.isEmpty()) {
                ranges.add(range);
            }
            divisible.addAll(halves);
        }
        ranges.addAll(divisible);
        ranges.sort(Comparator.comparing(Range::lowest));
        return new Cut(
                Cut.Method.COLUMN,
                column.name(),
                false,
                ranges.stream().skip(1).map(range -> range.lowest().toString()).toList(),
                ranges.stream()
                        .map(range -> (long) (range.share() * estimatedBytes))
                        .toList());
    }

    /** Empty if it has one key. Without a snapshot, its keys may also have gone. */
    private List<Range> halve(Range range) throws SQLException {
        BigInteger middle = range.lowest().add(range.highest()).shiftRight(1);
        Optional<BigInteger> below = nearest(between(range.lowest(), middle), "DESC");
        Optional<BigInteger> above = nearest(between(middle.add(BigInteger.ONE), range.highest()), "ASC");
        if (below.isEmpty() || above.isEmpty()) {
            return List.of();
        }
        double lower = rows(range.lowest(), below.get());
        double upper = rows(above.get(), range.highest());
        double share = range.share() * lower / (lower + upper);
        return List.of(
                new Range(range.lowest(), below.get(), share),
                new Range(above.get(), range.highest(), range.share() - share));
    }

    private Optional<BigInteger> nearest(String condition, String direction) throws SQLException {
        String query = "SELECT " + key + " FROM " + table + " WHERE " + condition + " ORDER BY 1 " + direction;
        return database.firstRows(query, 1, row -> new BigInteger(row.getString(1))).stream()
                .findFirst();
    }

    private long rows(BigInteger lowest, BigInteger highest) throws SQLException {
        return rowsVisited(database, table + " WHERE " + between(lowest, highest));
    }

    /** The optimizer's guess for what follows FROM, and at least 1. With subqueries, it is the largest for any table. */
    static long rowsVisited(Database database, String from) throws SQLException {
        return database
                .firstRows(
                        "EXPLAIN FORMAT=TRADITIONAL SELECT 1 FROM " + from,
                        Integer.MAX_VALUE,
                        row -> row.getLong("rows"))
                .stream()
                .reduce(1L, Math::max);
    }

    private String between(BigInteger lowest, BigInteger highest) {
        return key + " BETWEEN " + lowest + " AND " + highest;
    }
}
