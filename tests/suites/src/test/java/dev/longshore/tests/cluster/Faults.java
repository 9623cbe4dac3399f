package dev.longshore.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.longshore.servers.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What can befall the pods of the local cluster. */
public final class Faults {
    private Faults() {}

    /** The operator pod that holds the Lease, or nothing. */
    public static String leader() {
        return Cluster.SYSTEM
                .get("lease", "longshore")
                .at("/spec/holderIdentity")
                .asText()
                .replaceFirst("-[-0-9a-f]{36}$", "");
    }

    /** Leaves it no chance to hand over, and returns once another pod leads. */
    public static void killLeader() {
        String leader = leader();
        signal("KILL", Cluster.SYSTEM.get("pod", leader));
        Cluster.SYSTEM.kubectl("delete", "pod", leader, "--wait=false");
        awaitLeaderOtherThan(leader);
    }

    public static void awaitLeaderOtherThan(String pod) {
        Job.eventually("another leader").until(Faults::leader, leader -> !leader.isEmpty() && !leader.equals(pod));
    }

    public static void awaitAllReplicas() {
        Cluster.SYSTEM.kubectl("rollout", "status", "deployment/longshore", "--timeout=3m");
    }

    /** Its connections stay open, and nothing in it runs. */
    public static void freeze(JsonNode pod) {
        signal("STOP", pod);
    }

    private static void signal(String signal, JsonNode pod) {
        List<String> kill = new ArrayList<>(List.of("kill", "-" + signal));
        for (String container : pod.path("status").findValuesAsText("containerID")) {
            onNode(List.of("ctr", "--namespace=k8s.io", "tasks", "ps", container.replace("containerd://", "")))
                    .lines()
                    .skip(1)
                    .forEach(line -> kill.add(String.valueOf(Long.parseLong(line.replaceFirst("\\s.*", "")))));
        }
        onNode(kill);
    }

    private static String onNode(List<String> words) {
        assertThat(Cluster.isLocal()).as("the cluster is the local one").isTrue();
        return new Command(Stream.concat(Cluster.databaseHost().launcher().stream(), words.stream())
                        .toList())
                .output();
    }
}
