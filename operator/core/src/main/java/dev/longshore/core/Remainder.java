package dev.longshore.core;

import dev.longshore.crds.LoadJobStatus;
import dev.longshore.crds.Phase;
import dev.longshore.protocol.TableRef;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** The tables that a failed job didn't publish. A status lists too few tables to say, so it holds a bit for each. */
public final class Remainder {
    private Remainder() {}

    static String bitmap(Plan plan, Units units) {
        BitSet published = new BitSet();
        for (int position = 0; position < plan.tables().size(); position++) {
            published.set(
                    position,
                    units.of(plan.tables().get(position).table().target()).orElseThrow().phase == Phase.Succeeded);
        }
        return Base64.getEncoder().encodeToString(published.toByteArray());
    }

    public static List<TableRef> of(Plan plan, LoadJobStatus status) {
        BitSet published = BitSet.valueOf(Base64.getDecoder().decode(status.published()));
        return IntStream.range(0, plan.tables().size())
                .filter(position -> !published.get(position))
                .mapToObj(position -> plan.tables().get(position).table())
                .toList();
    }

    /** Whether its records may still be in the target. */
    public static boolean leftInTarget(LoadJobStatus status) {
        return status.conditions().stream().anyMatch(condition -> Conditions.LEFT_TABLES.equals(condition.getType()));
    }
}
