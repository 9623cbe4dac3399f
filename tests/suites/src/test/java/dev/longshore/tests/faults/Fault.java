package dev.longshore.tests.faults;

import dev.longshore.servers.Trap;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * One fault of a scenario. The connection that reaches the step is held there while the fault strikes.
 *
 * @param skipped how many passes of the step go by first
 * @param hold how long the connection stays held afterwards, unless the job ends sooner
 */
record Fault(FaultKind kind, Step step, int skipped, Duration hold) {
    private static final int LONGEST_HOLD_MILLIS = 2500;

    static Fault draw(Random random, Set<FaultKind> kinds) {
        List<FaultKind> urn = kinds.stream()
                .sorted()
                .flatMap(kind -> Collections.nCopies(kind.weight, kind).stream())
                .toList();
        FaultKind kind = urn.get(random.nextInt(urn.size()));
        // The commits of rows are where most can be lost or doubled.
        List<Step> steps = kind.steps().stream()
                .flatMap(step ->
                        Collections.nCopies(step == Step.COMMITTED || step == Step.PUBLISH ? 2 : 1, step).stream())
                .toList();
        Step step = steps.get(random.nextInt(steps.size()));
        return new Fault(
                kind, step, random.nextInt(step.passes), Duration.ofMillis(random.nextInt(LONGEST_HOLD_MILLIS)));
    }

    Trap.Action action() {
        return switch (kind) {
            case CUT -> Trap.Action.CUT;
            case DROPPED_REPLY -> Trap.Action.DROP_REPLY;
            case LATE_DELIVERY -> Trap.Action.DELIVER_LATE;
            default -> step == Step.COMMITTED ? Trap.Action.STALL_REPLY : Trap.Action.STALL;
        };
    }

    @Override
    public String toString() {
        return "%s at %s #%d, held %d ms".formatted(kind, step, skipped + 1, hold.toMillis());
    }
}
