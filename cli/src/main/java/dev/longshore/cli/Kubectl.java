package dev.longshore.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The cluster, through the user's own kubectl, whose credential plugins work and which costs a local run no start-up time. */
final class Kubectl {
    /** Its message is one sentence. */
    static final class Refusal extends Exception {
        private static final long serialVersionUID = 1L;

        Refusal(String sentence) {
            super(sentence);
        }
    }

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "The job's namespace; by default, the context's.")
    String namespace = "";

    @Option(
            names = "--context",
            paramLabel = "CONTEXT",
            description = "The kubeconfig context; by default, the current one.")
    String context = "";

    Optional<JsonNode> find(String kind, String name) throws Refusal, IOException, InterruptedException {
        String found = run("", "get", "--ignore-not-found", "--output=json", "--", kind, name);
        return found.isBlank() ? Optional.empty() : Optional.of(Json.MAPPER.readTree(found));
    }

    void create(JsonNode resource) throws Refusal, IOException, InterruptedException {
        run(resource.toString(), "create", "--filename=-");
    }

    private String run(String input, String... arguments) throws Refusal, IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                List.of("kubectl", "--request-timeout=30s", "--namespace=" + namespace, "--context=" + context));
        command.addAll(List.of(arguments));
        Process process;
        try {
            process = new ProcessBuilder(command).start();
        } catch (IOException e) {
            throw new Refusal("kubectl could not be started; install it and put it on the PATH.");
        }
        try (OutputStream in = process.getOutputStream()) {
            in.write(input.getBytes(UTF_8));
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        List<String> errors = new String(process.getErrorStream().readAllBytes(), UTF_8)
                .lines()
                .toList();
        if (process.waitFor() != 0) {
            throw new Refusal(
                    "kubectl failed: " + (errors.isEmpty() ? "no reason given" : errors.get(errors.size() - 1)));
        }
        return output;
    }
}
