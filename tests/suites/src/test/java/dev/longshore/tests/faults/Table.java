package dev.longshore.tests.faults;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table of the suite's source. All have the same columns, and their rows are in regions 0 to 2.
 *
 * @param parent the table that its foreign key refers to, or empty
 */
record Table(String name, int rows, String parent) {
    private static final int SMALL_ROWS = 50;
    private static final int SPLIT_ROWS = 1500;

    static final Table EVENTS = new Table("events", SPLIT_ROWS, "");
    static final List<Table> SMALL = Stream.of("colours", "sizes", "units")
            .map(name -> new Table(name, SMALL_ROWS, ""))
            .toList();
    static final List<Table> SMALL_PAIR =
            List.of(new Table("customers", SMALL_ROWS, ""), new Table("addresses", SMALL_ROWS, "customers"));
    static final List<Table> SPLIT_PAIR =
            List.of(new Table("orders", SPLIT_ROWS, ""), new Table("payments", SPLIT_ROWS, "orders"));

    static List<Table> all() {
        return Stream.of(List.of(EVENTS), SMALL, SMALL_PAIR, SPLIT_PAIR)
                .flatMap(List::stream)
                .toList();
    }

    String create(boolean keyed) {
        return "CREATE TABLE %s (id int NOT NULL, region int NOT NULL, note text%s%s)"
                .formatted(
                        name,
                        keyed ? ", PRIMARY KEY (id, region)" : "",
                        parent.isEmpty() ? "" : ", FOREIGN KEY (id, region) REFERENCES " + parent + " (id, region)");
    }

    /** The last row's note is the longest. */
    String fill() {
        return insert(IntStream.rangeClosed(1, rows)
                .mapToObj(id -> new Row(
                        id,
                        id % 3,
                        UUID.nameUUIDFromBytes((name + id).getBytes(StandardCharsets.UTF_8))
                                        .toString()
                                        .replace("-", "")
                                + (id == rows ? " and more" : ""))));
    }

    String insert(Stream<Row> values) {
        return values.map(row -> "(%d, %d, '%s')".formatted(row.id(), row.region(), row.note()))
                .collect(Collectors.joining(", ", "INSERT INTO " + name + " VALUES ", ""));
    }
}
