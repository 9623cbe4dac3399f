package dev.longshore.tests.faults;

import static java.util.Objects.requireNonNull;

import dev.longshore.servers.ServerDatabase;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** A row of a {@link Table}. */
record Row(int id, int region, String note) {
    /** Each table's rows, in no order. */
    static Map<String, List<Row>> ofAll(ServerDatabase database, List<String> tables) {
        Map<String, List<Row>> rows = new HashMap<>();
        tables.forEach(table -> rows.put(table, new ArrayList<>()));
        String query = tables.stream()
                .map(table -> "SELECT '%1$s', id, region, note FROM %1$s".formatted(table))
                .collect(Collectors.joining(" UNION ALL "));
        for (String line : tables.isEmpty() ? List.<String>of() : database.query(query)) {
            String[] values = line.split("\\|", -1);
            requireNonNull(rows.get(values[0]))
                    .add(new Row(Integer.parseInt(values[1]), Integer.parseInt(values[2]), values[3]));
        }
        return rows;
    }

    /** Empty if both hold each row equally often. */
    static Optional<String> difference(List<Row> found, List<Row> wanted) {
        Map<Row, Integer> surplus = new HashMap<>();
        found.forEach(row -> surplus.merge(row, 1, Integer::sum));
        wanted.forEach(row -> surplus.merge(row, -1, Integer::sum));
        int extra = surplus.values().stream().mapToInt(n -> Math.max(0, n)).sum();
        int missing = surplus.values().stream().mapToInt(n -> Math.max(0, -n)).sum();
        return extra + missing == 0 ? Optional.empty() : Optional.of(extra + " too many, " + missing + " missing");
    }
}
