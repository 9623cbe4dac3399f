package dev.longshore.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.longshore.core.JobSettings;
import dev.longshore.core.Plan;
import dev.longshore.core.Remainder;
import dev.longshore.core.StoredPlan;
import dev.longshore.core.Words;
import dev.longshore.crds.LoadJobStatus;
import dev.longshore.crds.Phase;
import dev.longshore.protocol.TableRef;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "retry",
        description = "Creates a new job in the cluster for the tables that a failed one didn't publish.")
final class RetryCommand implements Callable<Integer> {
    private static final String LOAD_JOBS = "loadjobs.longshore.dev";

    @Parameters(paramLabel = "NAME", description = "The LoadJob that failed.")
    String name = "";

    @Option(names = "--dry-run", description = "Print the new job, and create nothing.")
    boolean dryRun;

    @Mixin
    Kubectl kubectl = new Kubectl();

    private final Console console;

    RetryCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        try {
            retry(kubectl.find(LOAD_JOBS, name)
                    .orElseThrow(() -> new Kubectl.Refusal(
                            "There is no LoadJob " + name + " in this namespace; check its name and --namespace.")));
            return LongshoreMain.DONE;
        } catch (Kubectl.Refusal e) {
            console.error(String.valueOf(e.getMessage()));
            return LongshoreMain.FAILED;
        }
    }

    private void retry(JsonNode failed) throws Kubectl.Refusal, IOException, InterruptedException {
        String phase = failed.path("status").path("phase").asText(Phase.Queued.name());
        if (!phase.equals(Phase.Failed.name())) {
            throw new Kubectl.Refusal(
                    "LoadJob " + name + " is " + phase + "; only a job that has failed can be retried.");
        }
        LoadJobStatus status = Json.MAPPER.treeToValue(failed.path("status"), LoadJobStatus.class);
        String identity = JobSettings.identityOf(
                failed.path("metadata").path("uid").asText(),
                failed.path("spec").path("takesOver").asText());
        // Without a stored plan, the job wrote nothing.
        List<TableRef> tables = status.plan().isEmpty() ? List.of() : Remainder.of(plan(status, identity), status);
        // It may have failed before it reached the records that it was itself to take over.
        boolean recordsRemain =
                Remainder.leftInTarget(status) || failed.path("spec").has("takesOver");
        JsonNode next = RetryManifest.of(failed, tables, recordsRemain ? identity : "");
        String nextName = RetryManifest.nameAfter(name);
        if (dryRun) {
            console.out().println(next.toPrettyString());
            return;
        }
        if (kubectl.find(LOAD_JOBS, nextName).isPresent()) {
            throw new Kubectl.Refusal("LoadJob " + nextName + " exists already; if it has failed too, retry that one.");
        }
        kubectl.create(next);
        console.print("Created LoadJob " + nextName + " for "
                + (tables.isEmpty() ? "all tables" : Words.count(tables.size(), "table")) + ".");
    }

    private Plan plan(LoadJobStatus status, String identity) throws Kubectl.Refusal, IOException, InterruptedException {
        return kubectl.find("configmap", status.plan())
                .map(map -> Base64.getDecoder()
                        .decode(map.path("binaryData").path(StoredPlan.KEY).asText()))
                .flatMap(content -> StoredPlan.open(JobSettings.ownerOf(identity), status.plan(), content))
                .orElseThrow(
                        () -> new Kubectl.Refusal(
                                "The job's plan, ConfigMap " + status.plan()
                                        + ", is gone or changed, so what it published isn't known; apply a job that lists the missing tables."));
    }
}
