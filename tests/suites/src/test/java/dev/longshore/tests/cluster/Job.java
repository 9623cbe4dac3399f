package dev.longshore.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.awaitility.core.ConditionFactory;

/** A LoadJob in the cluster. */
public record Job(Namespace namespace, String name) {
    public static String manifest(String name, String spec) {
        return """
                apiVersion: longshore.dev/v1
                kind: LoadJob
                metadata: {name: %s}
                spec:
                %s""".formatted(name, spec.indent(2));
    }

    /** Polls slowly enough to leave the cores to the load, and waits long enough for a busy machine. */
    public static ConditionFactory eventually(String what) {
        return await(what)
                .atMost(Duration.ofMinutes(3))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(500));
    }

    public JsonNode status() {
        return namespace.get("loadjob", name).path("status");
    }

    /** The first status that passes the test. Fails at once if the job ends without one. */
    public JsonNode awaitStatus(String what, Predicate<JsonNode> test) {
        JsonNode status = eventually(name + " " + what)
                .until(this::status, test.or(seen -> holds(seen, "Complete") || holds(seen, "Failed")));
        assertThat((Object) status).as("status of %s", name).matches(unused -> test.test(status), what);
        return status;
    }

    /** Merges this YAML into its spec. */
    public void patch(String spec) {
        namespace.kubectl("patch", "loadjob", name, "--type=merge", "--patch=spec: {" + spec + "}");
    }

    public JsonNode awaitComplete() {
        return awaitStatus("is complete", status -> holds(status, "Complete"));
    }

    public JsonNode awaitFailed() {
        return awaitStatus("has failed", status -> holds(status, "Failed"));
    }

    /** Its executor pods that have not ended. */
    public List<JsonNode> livePods() {
        List<JsonNode> pods = new ArrayList<>();
        namespace
                .get(
                        "pods",
                        "--selector=longshore.dev/job=" + name,
                        "--field-selector=status.phase!=Succeeded,status.phase!=Failed")
                .path("items")
                .forEach(pods::add);
        return pods;
    }

    public void awaitNoLivePods() {
        eventually("the pods of " + name + " end").until(this::livePods, List::isEmpty);
    }

    /** Its events, each as {@code Type Reason}. */
    public List<String> events() {
        return namespace
                .kubectl(
                        "get",
                        "events",
                        "--field-selector=involvedObject.kind=LoadJob,involvedObject.name=" + name,
                        "--output=jsonpath={range .items[*]}{.type} {.reason}{'\\n'}{end}")
                .lines()
                .toList();
    }

    public static boolean holds(JsonNode status, String conditionType) {
        for (JsonNode condition : status.path("conditions")) {
            if (condition.path("type").asText().equals(conditionType)) {
                return condition.path("status").asText().equals("True");
            }
        }
        return false;
    }
}
