package dev.longshore.jdbc;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.jdbc.Loads.Route;
import dev.longshore.jdbc.TestDatabase.Engine;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.servers.FirebirdServer;
import dev.longshore.spi.LoadException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Random tables of extreme values go from each database to each. Set {@code seed} and {@code rareValues} to try more. */
final class EveryPairTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int RARE_VALUES_PER_PAIR = Integer.getInteger("rareValues", 1);

    @TempDir
    Path folder;

    /** One version of PostgreSQL stands for both. The contract suites report a Firebird that can't start. */
    static Stream<Engine> engines() {
        return Engine.chosenWithGeneric()
                .filter(engine -> engine != Engine.POSTGRES_15)
                .filter(engine ->
                        engine != Engine.FIREBIRD || FirebirdServer.obstacle().isEmpty());
    }

    @ParameterizedTest
    @MethodSource("engines")
    void plainValuesArriveAndRareOnesArriveOrAreRefusedByName(Engine engine) throws SQLException {
        Random random = new Random(SEED + engine.name().hashCode());
        List<Specimen> specimens = Specimen.of(engine, random);
        SpecimenTable plain = new SpecimenTable("plain", specimens);
        SpecimenTable common = new SpecimenTable(
                "common", specimens.stream().filter(Specimen::isCommon).toList());
        List<SpecimenTable> rare = new ArrayList<>();
        for (Specimen each : specimens) {
            each.rare()
                    .forEach(value -> rare.add(new SpecimenTable(
                            "rare" + rare.size(),
                            List.of(new Specimen(
                                    each.family(),
                                    each.type(),
                                    List.of(each.plain().get(0), value),
                                    List.of())))));
        }
        TestDatabase from = engine.create(folder);
        Map<SpecimenTable, Map<String, String>> expected = new HashMap<>();
        try (Connection connection = from.connect()) {
            for (SpecimenTable table :
                    Stream.concat(Stream.of(plain, common), rare.stream()).toList()) {
                table.create(engine, connection);
                expected.put(table, table.read(engine, connection));
                assertThat(expected.get(table))
                        .hasSize(table.columns().stream()
                                .mapToInt(column -> column.plain().size())
                                .sum());
            }
        }
        List<String> faults = new ArrayList<>();
        for (Engine other : engines().toList()) {
            TestDatabase to = other.create(folder);
            Collections.shuffle(rare, random);
            SpecimenTable due = Specimen.isLimited(other) && other != engine ? common : plain;
            // The second load of the plain table meets the columns that the first one made.
            for (SpecimenTable table : Stream.concat(
                            Stream.of(due, due), rare.stream().limit(RARE_VALUES_PER_PAIR))
                    .toList()) {
                try {
                    Loads.load(
                            from,
                            to,
                            Mode.REPLACE,
                            table.equals(due) && random.nextBoolean() ? Route.STAGED : Route.WHOLE,
                            table.name());
                    differences(requireNonNull(expected.get(table)), table, other, to)
                            .forEach(difference -> faults.add(other + ": " + difference));
                } catch (LoadException e) {
                    String message = e.failure().message();
                    boolean named = Specimen.isLimited(other)
                            ? message.matches(".*" + table.name() + ".* column c0.*")
                            : e.failure().reason() == Reason.BAD_VALUE
                                    && message.contains(table.name() + ", column c0, row 2");
                    if (table.equals(due) || other == engine || !named) {
                        faults.add(other + ": " + message + describe(table, message));
                    }
                }
            }
        }
        assertThat(faults.stream().distinct()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void mysqlValuesComeBackFromPostgres(Engine engine) throws SQLException {
        SpecimenTable table = new SpecimenTable("plain", Specimen.of(engine, new Random(SEED)));
        TestDatabase start = engine.create(folder);
        TestDatabase between = Engine.POSTGRES_15.create(folder);
        TestDatabase end = engine.create(folder);
        try (Connection connection = start.connect()) {
            table.create(engine, connection);
            Loads.load(start, between, Mode.CREATE, Route.WHOLE, table.name());
            Loads.load(between, end, Mode.CREATE, Route.WHOLE, table.name());
            Map<String, String> expected = table.read(engine, connection);
            assertThat(differences(expected, table, engine, end)).isEmpty();
            Loads.load(between, start, Mode.REPLACE, Route.STAGED, table.name());
            assertThat(differences(expected, table, engine, start)).isEmpty();
        }
    }

    private static List<String> differences(
            Map<String, String> expected, SpecimenTable table, Engine engine, TestDatabase target) throws SQLException {
        try (Connection connection = target.connect()) {
            Map<String, String> found = table.read(engine, connection);
            return Stream.concat(expected.keySet().stream(), found.keySet().stream())
                    .filter(place -> !Objects.equals(expected.get(place), found.get(place)))
                    .map(place -> "%s was %.80s and is %.80s".formatted(place, expected.get(place), found.get(place)))
                    .toList();
        }
    }

    private static String describe(SpecimenTable table, String message) {
        return IntStream.range(0, table.columns().size())
                .filter(i -> table.columns().size() == 1 || message.matches(".*\\bc" + i + "\\b.*"))
                .mapToObj(i -> " %s %.80s"
                        .formatted(
                                table.columns().get(i).type(),
                                table.columns().get(i).plain()))
                .collect(Collectors.joining());
    }
}
