package dev.longshore.tests.faults;

import dev.longshore.crds.WriteMode;
import dev.longshore.servers.ServerDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sets a scenario's target up, and knows what each of its tables must hold with and without the load. */
final class TargetModel {
    private static final int OLD_ROWS = 40;
    private static final int REGIONS = 4;

    private final Scenario scenario;
    private final Servers servers;
    private final ServerDatabase database;
    private final Map<String, List<Row>> before;

    TargetModel(Scenario scenario, Servers servers, ServerDatabase database) {
        this.scenario = scenario;
        this.servers = servers;
        this.database = database;
        List<String> statements = new ArrayList<>();
        for (Scenario.Unit unit : scenario.units()) {
            if (unit.existing()) {
                unit.tables().forEach(table -> statements.addAll(create(table, unit.keyed())));
            }
        }
        scenario.lastingError().ifPresent(fault -> statements.add(doom(scenario.doomed(), fault.step())));
        before = servers.whileUp(() -> {
            database.execute(statements.toArray(String[]::new));
            return read();
        });
    }

    /** Half of the old rows share a key with the source, except under Append. Only old rows are in the last region. */
    private List<String> create(Table table, boolean keyed) {
        List<String> statements = new ArrayList<>();
        if (scenario.mode() == WriteMode.ReplacePartitions) {
            statements.addAll(servers.product.createByRegion(table, keyed, REGIONS));
        } else {
            statements.add(table.create(keyed));
        }
        if (scenario.mode() != WriteMode.Create) {
            int first = table.rows() + 1 - (scenario.mode() == WriteMode.Append ? 0 : OLD_ROWS / 2);
            statements.add(table.insert(IntStream.range(first, first + OLD_ROWS)
                    .mapToObj(id -> new Row(id, id % (id > table.rows() ? REGIONS : 3), "old"))));
        }
        return statements;
    }

    private String doom(Table table, Step step) {
        return "ALTER TABLE " + table.name()
                + switch (step) {
                    case INSPECT ->
                        " ADD needed int NOT NULL DEFAULT 0; ALTER TABLE " + table.name()
                                + " ALTER needed DROP DEFAULT";
                    case LOAD -> servers.product.narrowNote();
                    default -> " ADD CHECK (length(note) <= 32)";
                };
    }

    /** The reason with which the doomed table fails. */
    static String reasonAt(Step step) {
        return switch (step) {
            case INSPECT -> "SchemaMismatch";
            case LOAD -> "BadValue";
            default -> "ConstraintViolated";
        };
    }

    private Map<String, List<Row>> read() {
        List<String> existing = database.tables();
        return Row.ofAll(
                database,
                scenario.tables().stream()
                        .map(Table::name)
                        .filter(existing::contains)
                        .toList());
    }

    /** How the target differs from what it would be had exactly these tables been published. */
    List<String> differences(Set<String> published) {
        Map<String, List<Row>> now = servers.whileUp(this::read);
        List<String> differences = new ArrayList<>();
        for (Table table : scenario.tables()) {
            boolean loaded = published.contains(table.name());
            List<Row> found = now.get(table.name());
            List<Row> wanted = loaded ? loaded(table) : before.get(table.name());
            Optional<String> difference = found == null || wanted == null
                    ? Optional.of(found == null ? "it is missing" : "it exists")
                            .filter(unused -> found != null || wanted != null)
                    : Row.difference(found, wanted);
            difference.ifPresent(what -> differences.add("WRONG ROWS in %s, which the status calls %s: %s"
                    .formatted(table.name(), loaded ? "published" : "not published", what)));
        }
        return differences;
    }

    private List<Row> loaded(Table table) {
        Predicate<Row> stays = switch (scenario.mode()) {
            case Append -> row -> true;
            case Upsert -> row -> row.id() > table.rows();
            case ReplacePartitions -> row -> row.region() == REGIONS - 1;
            case Create, Replace -> row -> false;
        };
        return Stream.concat(
                        before.getOrDefault(table.name(), List.of()).stream().filter(stays),
                        servers.rowsOf(table).stream())
                .toList();
    }
}
