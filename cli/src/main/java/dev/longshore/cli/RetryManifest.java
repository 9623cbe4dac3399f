package dev.longshore.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.longshore.core.JobSettings;
import dev.longshore.protocol.TableRef;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The job that follows a failed one. It is made from the stored JSON, so fields of a newer operator carry over. */
final class RetryManifest {
    private static final Pattern RETRY_NAME = Pattern.compile("(.*)-retry-([0-9]{1,6})");
    private static final int MAX_NAME_LENGTH = 63;

    private RetryManifest() {}

    /**
     * @param tables those to load; none for all that the spec chooses
     * @param takesOver the identity of the records to take over, or empty
     */
    static ObjectNode of(JsonNode failed, List<TableRef> tables, String takesOver) {
        ObjectNode job = Json.MAPPER
                .createObjectNode()
                .put("apiVersion", JobManifest.API_VERSION)
                .put("kind", JobManifest.KIND);
        JsonNode before = failed.path("metadata");
        ObjectNode metadata = job.putObject("metadata")
                .put("name", nameAfter(before.path("name").asText()))
                .put("namespace", before.path("namespace").asText());
        if (before.has("labels")) {
            metadata.set("labels", before.get("labels"));
        }
        ObjectNode spec = failed.path("spec").deepCopy();
        spec.remove(List.of("suspend", "takesOver"));
        if (!takesOver.isEmpty()) {
            spec.put("takesOver", takesOver);
        }
        if (!tables.isEmpty()) {
            ArrayNode entries = spec.putArray("tables");
            tables.forEach(table -> entries.add(
                    entryFor(table, failed.path("spec").path("tables").path(table.rule()))));
        }
        job.set("spec", spec);
        return job;
    }

    private static JsonNode entryFor(TableRef table, JsonNode rule) {
        if (rule.isObject() && !rule.has("match")) {
            return rule;
        }
        ObjectNode entry = rule.isObject() ? rule.deepCopy() : Json.MAPPER.createObjectNode();
        return entry.remove(List.of("match", "exclude")).put("name", table.source());
    }

    static String nameAfter(String name) {
        Matcher earlier = RETRY_NAME.matcher(name);
        boolean again = earlier.matches();
        String stem = again ? earlier.group(1) : name;
        String suffix = "-retry-" + (again ? Integer.parseInt(earlier.group(2)) + 1 : 1);
        if (stem.length() + suffix.length() > MAX_NAME_LENGTH) {
            // Long names often differ only at their ends.
            stem = stem.substring(0, 36) + JobSettings.ownerOf(stem);
        }
        return stem + suffix;
    }
}
