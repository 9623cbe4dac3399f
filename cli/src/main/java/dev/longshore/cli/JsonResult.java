package dev.longshore.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.longshore.core.FailedStatus;
import dev.longshore.core.Plan;
import dev.longshore.crds.LoadJobSpec;
import dev.longshore.crds.LoadJobStatus;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a program reads at the end: the LoadJob with its final status. */
final class JsonResult {
    static final String INVALID_SPEC = "InvalidSpec";

    private @Nullable JobManifest job;

    void metadata(JobManifest manifest) {
        job = manifest;
    }

    /** Without the spec, which may have been refused for holding a password. */
    String refused(String sentence) {
        return head().putPOJO("status", FailedStatus.of(INVALID_SPEC, sentence, InstantSource.system()))
                .toPrettyString();
    }

    /** @param plan adds its reasons and statements to each table's status */
    String ended(LoadJobSpec spec, LoadJobStatus status, Optional<Plan> plan) {
        ObjectNode statusJson = Json.MAPPER.valueToTree(status);
        Map<String, Plan.Table> planned = new HashMap<>();
        plan.ifPresent(known ->
                known.tables().forEach(table -> planned.put(table.table().target(), table)));
        for (JsonNode entry : statusJson.path("tables")) {
            Plan.Table table = planned.get(entry.path("name").asText());
            if (table != null) {
                ArrayNode statements =
                        ((ObjectNode) entry).put("why", table.why()).putArray("statements");
                table.statements().forEach(statements::add);
            }
        }
        return head().putPOJO("spec", spec).set("status", statusJson).toPrettyString();
    }

    private ObjectNode head() {
        ObjectNode json = Json.MAPPER
                .createObjectNode()
                .put("apiVersion", JobManifest.API_VERSION)
                .put("kind", JobManifest.KIND);
        ObjectNode metadata = json.putObject("metadata");
        if (job != null) {
            metadata.put("name", job.name()).put("namespace", job.namespace());
        }
        return json;
    }
}
