package dev.longshore.tests.faults;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What can go wrong. The weights keep faults that hit every run in flight rare. */
enum FaultKind {
    CUT(6),
    DROPPED_REPLY(6),
    STALL(3),
    /** The client loses its connection, and the server gets the statement later all the same. */
    LATE_DELIVERY(6),
    /** The pod stands still, and wakes after its lease. */
    STALL_PAST_LEASE(3),
    KILLED_SIDECAR(4),
    KILLED_EXECUTOR(3),
    DELETED_POD(2),
    FORCE_DELETED_POD(2),
    EVICTED_POD(2),
    OOM_KILL(2),
    KILLED_OPERATOR(1),
    /** Core and the sidecar lose all that they know, and the same job is run again. */
    KILLED_PROCESS(8),
    SOURCE_RESTART(1),
    TARGET_RESTART(1),
    /** The job is deleted, or in one process interrupted. */
    STOPPED_JOB(6),
    LASTING_ERROR(4);

    static final Set<FaultKind> ANYWHERE = Collections.unmodifiableSet(EnumSet.of(
            CUT, DROPPED_REPLY, STALL, LATE_DELIVERY, SOURCE_RESTART, TARGET_RESTART, STOPPED_JOB, LASTING_ERROR));

    final int weight;

    FaultKind(int weight) {
        this.weight = weight;
    }

    static Set<FaultKind> anywhereAnd(FaultKind... more) {
        Set<FaultKind> kinds = EnumSet.copyOf(ANYWHERE);
        kinds.addAll(List.of(more));
        return kinds;
    }

    List<Step> steps() {
        return switch (this) {
            case CUT -> allBut(Step.COMMITTED);
            case DROPPED_REPLY -> List.of(Step.PREPARE, Step.OPEN, Step.COMMITTED, Step.CLEAN_UP);
            case LATE_DELIVERY -> allBut(Step.INSPECT, Step.READ, Step.COMMITTED);
            case LASTING_ERROR -> List.of(Step.INSPECT, Step.LOAD, Step.PUBLISH);
            default -> allBut();
        };
    }

    private static List<Step> allBut(Step... others) {
        return Stream.of(Step.values())
                .filter(step -> !List.of(others).contains(step))
                .toList();
    }
}
