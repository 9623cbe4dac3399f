package dev.longshore.crds;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@Group("longshore.dev")
@Version("v1")
@ShortNames("lj")
@JsonClassDescription("A LoadJob copies tables from one database into another, once.")
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(
        name = "Percent",
        jsonPath = ".status.progress.percent",
        type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Rows", jsonPath = ".status.progress.rows", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
        name = "Rows/s",
        jsonPath = ".status.progress.rowsPerSecond",
        type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
        name = "Connections",
        jsonPath = ".status.grant.connections",
        type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "ETA", jsonPath = ".status.progress.eta")
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.message", priority = 1)
@ValidationRule(value = "has(self.spec)", message = "spec is required")
@ValidationRule(
        value = "self.metadata.name.size() <= 63",
        message = "the name may have at most 63 characters, since it labels the job's pods")
@ValidationRule(
        value = LoadJob.FIXED_ONCE_STARTED,
        message =
                "a job runs once: after it has started, only suspend, priority, source.maxConnections, maxConcurrency, backoffLimit, activeDeadlineSeconds and ttlSecondsAfterFinished can change")
public final class LoadJob extends CustomResource<LoadJobSpec, LoadJobStatus> implements Namespaced {
    private static final long serialVersionUID = 1L;

    // Not `.?field ==`: the API server prices a comparison of optionals far over its budget.
    static final String FIXED_ONCE_STARTED = "!has(oldSelf.status) || !has(oldSelf.status.startTime) || ("
            + "self.spec.source.url == oldSelf.spec.source.url"
            + " && has(self.spec.source.secretRef) == has(oldSelf.spec.source.secretRef)"
            + " && (!has(self.spec.source.secretRef) || self.spec.source.secretRef == oldSelf.spec.source.secretRef)"
            + " && has(self.spec.source.schema) == has(oldSelf.spec.source.schema)"
            + " && (!has(self.spec.source.schema) || self.spec.source.schema == oldSelf.spec.source.schema)"
            + " && has(self.spec.source.properties) == has(oldSelf.spec.source.properties)"
            + " && (!has(self.spec.source.properties) || self.spec.source.properties == oldSelf.spec.source.properties)"
            + " && self.spec.source.consistency == oldSelf.spec.source.consistency"
            + " && self.spec.source.allowReadLock == oldSelf.spec.source.allowReadLock"
            + " && has(self.spec.source.secretProperties) == has(oldSelf.spec.source.secretProperties)"
            + " && (!has(self.spec.source.secretProperties) || self.spec.source.secretProperties == oldSelf.spec.source.secretProperties)"
            + " && has(self.spec.source.tls) == has(oldSelf.spec.source.tls)"
            + " && (!has(self.spec.source.tls) || self.spec.source.tls == oldSelf.spec.source.tls)"
            + " && has(self.spec.source.driver) == has(oldSelf.spec.source.driver)"
            + " && (!has(self.spec.source.driver) || self.spec.source.driver == oldSelf.spec.source.driver)"
            + " && has(self.spec.mapping) == has(oldSelf.spec.mapping)"
            + " && (!has(self.spec.mapping) || self.spec.mapping == oldSelf.spec.mapping)"
            + " && has(self.spec.params) == has(oldSelf.spec.params)"
            + " && (!has(self.spec.params) || self.spec.params == oldSelf.spec.params)"
            + " && has(self.spec.rejects) == has(oldSelf.spec.rejects)"
            + " && (!has(self.spec.rejects) || self.spec.rejects == oldSelf.spec.rejects)"
            + " && self.spec.target == oldSelf.spec.target"
            + " && has(self.spec.tables) == has(oldSelf.spec.tables)"
            + " && (!has(self.spec.tables) || self.spec.tables == oldSelf.spec.tables)"
            + " && self.spec.split == oldSelf.spec.split"
            + " && self.spec.executor == oldSelf.spec.executor"
            + " && self.spec.failurePolicy == oldSelf.spec.failurePolicy"
            + " && has(self.spec.takesOver) == has(oldSelf.spec.takesOver)"
            + " && (!has(self.spec.takesOver) || self.spec.takesOver == oldSelf.spec.takesOver)"
            + " && self.spec.stallTimeoutSeconds == oldSelf.spec.stallTimeoutSeconds"
            + " && self.spec.publishTimeoutSeconds == oldSelf.spec.publishTimeoutSeconds"
            + " && self.spec.dryRun == oldSelf.spec.dryRun)";

    /** Prints no spec, which may hold what a user should have put in a Secret. */
    @Override
    public String toString() {
        return "LoadJob " + getMetadata().getNamespace() + "/" + getMetadata().getName();
    }
}
