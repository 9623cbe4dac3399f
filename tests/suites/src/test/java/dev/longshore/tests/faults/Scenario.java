package dev.longshore.tests.faults;

import dev.longshore.crds.WriteMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/**
 * All that a seed decides.
 *
 * @param units the tables, with those that a foreign key ties in one list
 * @param doomed the table that a lasting error awaits, if the faults include one
 */
record Scenario(
        long seed,
        WriteMode mode,
        List<Unit> units,
        int connections,
        int connectionsPerPod,
        boolean stopOnFailure,
        Table doomed,
        List<Fault> faults) {
    private static final List<WriteMode> MODES = List.of(WriteMode.values());

    /** @param keyed whether an existing target has a primary key; without one, nothing there refuses a doubled row */
    record Unit(List<Table> tables, boolean existing, boolean keyed) {
        @Override
        public String toString() {
            return tables.stream().map(Table::name).collect(Collectors.joining("+"))
                    + (existing ? keyed ? " (exists)" : " (exists, no key)" : "");
        }
    }

    static Scenario of(long seed, Set<FaultKind> kinds) {
        // Random's first values are alike for neighbouring seeds.
        Random random = new Random(new SplittableRandom(seed).nextLong());
        WriteMode mode = MODES.get(Math.floorMod(seed, MODES.size()));
        List<Fault> faults = new ArrayList<>();
        for (int wanted = 1 + random.nextInt(3); faults.size() < wanted; ) {
            Fault fault = Fault.draw(random, kinds);
            if (faults.stream().noneMatch(other -> clash(fault, other))) {
                faults.add(fault);
            }
        }
        List<List<Table>> chosen = new ArrayList<>(List.of(List.of(Table.EVENTS)));
        Table.SMALL.stream().limit(1 + random.nextInt(3)).forEach(table -> chosen.add(List.of(table)));
        if (random.nextInt(3) > 0) {
            chosen.add(random.nextBoolean() ? Table.SMALL_PAIR : Table.SPLIT_PAIR);
        }
        List<Table> tables = chosen.stream().flatMap(List::stream).toList();
        Table doomed = tables.get(random.nextInt(tables.size()));
        boolean dooms = faults.stream().anyMatch(fault -> fault.kind() == FaultKind.LASTING_ERROR);
        List<Unit> units = chosen.stream()
                .map(unit -> new Unit(
                        unit,
                        random.nextInt(3) > 0 || (dooms && unit.contains(doomed)),
                        random.nextBoolean() || unit.size() > 1 || mode == WriteMode.Upsert))
                .toList();
        int connections = 2 + random.nextInt(2);
        int connectionsPerPod = random.nextInt(5) == 0 ? connections - 1 : connections;
        return new Scenario(seed, mode, units, connections, connectionsPerPod, random.nextBoolean(), doomed, faults);
    }

    /** A local run that is killed after its clean-up has committed is a finished one, and would be loaded anew. */
    private static boolean clash(Fault one, Fault other) {
        return (one.step() == Step.CLEAN_UP && other.step() == Step.CLEAN_UP)
                || (one.kind() == FaultKind.LASTING_ERROR && other.kind() == FaultKind.LASTING_ERROR);
    }

    List<Table> tables() {
        return units.stream().flatMap(unit -> unit.tables().stream()).toList();
    }

    Optional<Fault> lastingError() {
        return faults.stream()
                .filter(fault -> fault.kind() == FaultKind.LASTING_ERROR)
                .findFirst();
    }

    boolean dooms(Unit unit) {
        return lastingError().isPresent() && unit.tables().contains(doomed);
    }

    @Override
    public String toString() {
        return "seed %d: %s of %s over %d connections, %d a pod; %s%s"
                .formatted(
                        seed,
                        mode,
                        units,
                        connections,
                        connectionsPerPod,
                        faults,
                        lastingError().isEmpty()
                                ? ""
                                : "; " + doomed.name() + " fails" + (stopOnFailure ? " and stops the job" : ""));
    }
}
