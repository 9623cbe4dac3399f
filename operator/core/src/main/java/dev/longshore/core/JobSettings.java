package dev.longshore.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.longshore.crds.LoadJobSpec;
import dev.longshore.crds.SourceSpec;
import dev.longshore.crds.TargetSpec;
import dev.longshore.protocol.Endpoint;
import dev.longshore.protocol.JobDefinition;
import dev.longshore.protocol.Mapping;
import dev.longshore.protocol.TableRef;
import dev.longshore.protocol.TableRule;
import dev.longshore.protocol.Timeouts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A LoadJob's spec, checked.
 *
 * @param owner names the job's staging in the target
 * @param sizings one for each of the tables' rules
 * @param oneMoment whether a table's splits share a snapshot
 */
public record JobSettings(
        String namespace,
        String name,
        String owner,
        Endpoint source,
        Endpoint target,
        List<TableRule> tables,
        List<Sizing> sizings,
        boolean oneMoment,
        boolean stopOnFailure,
        boolean dryRun,
        int connectionsPerPod,
        Timeouts timeouts,
        Mapping mapping,
        Map<String, String> params,
        boolean allowReadLock,
        Limits limits) {

    /** The part that may change while the job runs. */
    public record Limits(
            int maxConnections,
            int maxConcurrency,
            int priority,
            boolean suspend,
            int backoffLimit,
            Optional<Duration> activeDeadline) {}

    public JobSettings {
        tables = List.copyOf(tables);
        sizings = List.copyOf(sizings);
    }

    Sizing sizing(TableRef table) {
        return sizings.get(table.rule());
    }

    /** @throws InvalidJobException naming the first field that is wrong */
    public static JobSettings of(String namespace, String name, String owner, LoadJobSpec spec) {
        SourceSpec source = Fields.required("spec.source", spec.source());
        TargetSpec target = Fields.required("spec.target", spec.target());
        Volumes.check(spec.executor());
        return new JobSettings(
                namespace,
                name,
                owner,
                Endpoints.endpoint("source", source),
                Endpoints.endpoint("target", target),
                Definitions.rules(spec, target),
                Definitions.sizings(spec),
                source.consistency() == SourceSpec.Consistency.Snapshot,
                spec.failurePolicy() == LoadJobSpec.FailurePolicy.Stop,
                spec.dryRun(),
                Fields.within("spec.executor.connections", spec.executor().connections(), 1, 64),
                new Timeouts(
                        Fields.within(
                                "spec.stallTimeoutSeconds",
                                spec.stallTimeoutSeconds(),
                                1,
                                LoadJobSpec.MAX_TIMEOUT_SECONDS),
                        Fields.within(
                                "spec.publishTimeoutSeconds",
                                spec.publishTimeoutSeconds(),
                                1,
                                LoadJobSpec.MAX_TIMEOUT_SECONDS)),
                TableRules.mapping(spec.mapping()),
                TableRules.params(spec.params()),
                source.allowReadLock(),
                new Limits(
                        Fields.within("spec.source.maxConnections", source.maxConnections(), 1, 1000),
                        Fields.within("spec.maxConcurrency", spec.maxConcurrency(), 1, 1000),
                        Fields.within("spec.priority", spec.priority(), -1_000_000, 1_000_000),
                        spec.suspend(),
                        Fields.within("spec.backoffLimit", spec.backoffLimit(), 0, 1000),
                        Optional.ofNullable(spec.activeDeadlineSeconds())
                                .map(seconds -> Duration.ofSeconds(Fields.within(
                                        "spec.activeDeadlineSeconds", seconds, 1, (int) LoadJobSpec.MAX_SECONDS)))));
    }

    /** @param identity a job's UID, or for a local run its manifest */
    public static String ownerOf(String identity) {
        return Digest.shortHex(identity.getBytes(UTF_8));
    }

    /** The UID that a cluster job's records in the target go by. */
    public static String identityOf(String uid, String takesOver) {
        return takesOver.isEmpty() ? uid : takesOver;
    }

    public JobSettings asDryRun() {
        return with(true, limits);
    }

    JobSettings withLimits(Limits changed) {
        return with(dryRun, changed);
    }

    private JobSettings with(boolean planOnly, Limits changed) {
        return new JobSettings(
                namespace,
                name,
                owner,
                source,
                target,
                tables,
                sizings,
                oneMoment,
                stopOnFailure,
                planOnly,
                connectionsPerPod,
                timeouts,
                mapping,
                params,
                allowReadLock,
                changed);
    }

    JobDefinition definition(Duration sessionTimeout) {
        return new JobDefinition(
                owner,
                "longshore/" + namespace + "/" + name,
                source,
                target,
                tables,
                sessionTimeout.toMillis(),
                timeouts,
                mapping,
                params,
                allowReadLock);
    }

    /** A name for one of the job's objects, short enough for a host name. */
    String childName(String suffix) {
        return name.substring(0, Math.min(name.length(), 40)).replaceAll("[.-]+$", "") + "-" + suffix;
    }
}
