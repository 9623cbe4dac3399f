package dev.longshore.core;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the lanes that start a unit together, where the source can only align its readers. They must be idle in one pod,
 * and none can be added later, so a short wait for more is worth it.
 */
final class Gathering {
    /** For new permits to be granted, stored and opened. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final Collection<Lane> lanes;
    private final Predicate<Lane> free;
    private final Predicate<Lane> finishing;
    private final InstantSource clock;

    /**
     * @param free whether an idle lane may leave its snapshot
     * @param finishing whether a lane is on its table's last split
     */
    Gathering(Collection<Lane> lanes, Predicate<Lane> free, Predicate<Lane> finishing, InstantSource clock) {
        this.lanes = lanes;
        this.free = free;
        this.finishing = finishing;
        this.clock = clock;
    }

    /** This lane first, and others of its pod; empty if the unit should wait. */
    List<Lane> around(Lane lane, Unit unit, int wanted) {
        Map<String, List<Lane>> idleByPod = lanes.stream()
                .filter(other -> !other.closing && !other.busy() && free.test(other))
                .collect(Collectors.groupingBy(other -> other.pod));
        List<Lane> here = idleByPod.getOrDefault(lane.pod, List.of());
        if (!here.contains(lane)) {
            return List.of();
        }
        if (here.size() < wanted) {
            Instant since = unit.gatheringSince.orElse(clock.instant());
            unit.gatheringSince = Optional.of(since);
            if (clock.instant().isBefore(since.plus(PATIENCE))
                    || idleByPod.values().stream().anyMatch(elsewhere -> elsewhere.size() > here.size())
                    || lanes.stream().anyMatch(other -> other.pod.equals(lane.pod) && finishing.test(other))) {
                return List.of();
            }
        }
        unit.gatheringSince = Optional.empty();
        return Stream.concat(Stream.of(lane), here.stream().filter(other -> other != lane))
                .limit(wanted)
                .toList();
    }
}
