package dev.longshore.protocol;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;

/**
 * A job as a sidecar needs to know it, checked and with its defaults filled in. It holds no password.
 *
 * @param owner twelve lower-case hex digits that name this job's staging in the target
 * @param connectionName how its connections name themselves to a server
 * @param tables never empty; the first rule that matches a table wins
 * @param sessionTimeoutMillis how long a server may wait for a silent session of ours before ending it
 */
public record JobDefinition(
        String owner,
        String connectionName,
        Endpoint source,
        Endpoint target,
        List<TableRule> tables,
        long sessionTimeoutMillis,
        Timeouts timeouts,
        Mapping mapping,
        Map<String, String> params,
        boolean allowReadLock) {
    public JobDefinition {
        tables = List.copyOf(tables);
        // An earlier operator sends none.
        timeouts = requireNonNullElse(timeouts, Timeouts.NONE);
        mapping = requireNonNullElse(mapping, Mapping.NONE);
        params = Map.copyOf(requireNonNullElse(params, Map.of()));
    }
}
