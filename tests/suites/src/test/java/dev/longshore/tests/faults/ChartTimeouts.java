package dev.longshore.tests.faults;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.longshore.servers.Checkout;
import dev.longshore.servers.Command;
import dev.longshore.tests.cluster.Cluster;
import dev.longshore.tests.cluster.Faults;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.stream.Stream;

/** The installed chart's {@code leaseSeconds} and {@code sessionTimeoutSeconds}. */
record ChartTimeouts(Duration lease, Duration session) {
    static ChartTimeouts current() {
        try {
            JsonNode values = new ObjectMapper().readTree(helm("get", "values", "longshore", "--all", "--output=json"));
            return new ChartTimeouts(
                    Duration.ofSeconds(values.path("leaseSeconds").asInt()),
                    Duration.ofSeconds(values.path("sessionTimeoutSeconds").asInt()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns once an operator with these values leads. */
    void install() {
        if (equals(current())) {
            return;
        }
        helm(
                "upgrade",
                "longshore",
                Checkout.file("helm/longshore").toString(),
                "--reuse-values",
                "--set=leaseSeconds=%d,sessionTimeoutSeconds=%d".formatted(lease.toSeconds(), session.toSeconds()));
        Faults.awaitAllReplicas();
        Faults.awaitLeaderOtherThan("");
    }

    private static String helm(String... arguments) {
        // Without it, helm would fall back on the user's default cluster.
        String kubeconfig = requireNonNull(System.getenv("KUBECONFIG"), "KUBECONFIG");
        return new Command(Stream.concat(
                                Stream.of("helm", "--kubeconfig=" + kubeconfig, "--namespace=" + Cluster.SYSTEM.name()),
                                Stream.of(arguments))
                        .toList())
                .output();
    }
}
