package dev.longshore.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.longshore.core.InvalidJobException;
import dev.longshore.sidecar.Secrets;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The one LoadJob and the Secrets among the given files. Other kinds are for kubectl, and are passed over. */
record Manifests(JobManifest job, List<SecretManifest> secrets) {
    private static final String SECRET = "Secret";

    static Manifests read(List<String> files, InputStream standardInput) {
        Map<String, List<JsonNode>> byKind = new TreeMap<>();
        for (String file : new LinkedHashSet<>(files)) {
            String name = file.equals("-") ? "Standard input" : file;
            documents(file, name, standardInput).forEach(document -> collect(document, name, byKind));
        }
        List<JsonNode> jobs = byKind.getOrDefault(JobManifest.KIND, List.of());
        if (jobs.isEmpty()) {
            String kinds = byKind.keySet().stream().map(FieldNames::safe).collect(Collectors.joining(", "));
            throw new InvalidJobException(
                    "There is no LoadJob in %s, which %s; add one, or name its file with another -f."
                            .formatted(
                                    String.join(" or ", files).replaceFirst("^-$", "standard input"),
                                    kinds.isEmpty() ? "is empty" : "has only " + kinds));
        }
        if (jobs.size() > 1) {
            throw new InvalidJobException(
                    "There are %d LoadJobs in the given files; run one at a time.".formatted(jobs.size()));
        }
        return new Manifests(
                JobManifest.of(jobs.get(0)),
                byKind.getOrDefault(SECRET, List.of()).stream()
                        .map(SecretManifest::of)
                        .toList());
    }

    private static List<JsonNode> documents(String file, String name, InputStream standardInput) {
        try (InputStream in = file.equals("-") ? standardInput : Files.newInputStream(Path.of(file))) {
            return YamlFile.read(name, in);
        } catch (NoSuchFileException e) {
            throw new InvalidJobException("There is no file " + name + ".");
        } catch (AccessDeniedException e) {
            throw new InvalidJobException(name + " can't be read (permission denied).");
        } catch (IOException | InvalidPathException e) {
            throw new InvalidJobException(name + " can't be read (" + e.getMessage() + ").");
        }
    }

    private static void collect(JsonNode document, String file, Map<String, List<JsonNode>> byKind) {
        if (document.isNull()) {
            return;
        }
        String kind = document.path("kind").asText("");
        if (kind.isEmpty()) {
            throw new InvalidJobException(
                    file + " has a document with no kind; a manifest says kind: LoadJob or kind: Secret.");
        }
        if (kind.equals("List")) {
            document.path("items").forEach(item -> collect(item, file, byKind));
            return;
        }
        if (!kind.equals(JobManifest.KIND) && !kind.equals(SECRET)) {
            FieldNames.nearest(kind, List.of(JobManifest.KIND, SECRET)).ifPresent(meant -> {
                throw new InvalidJobException(
                        "%s has the unknown kind %s; did you mean %s?".formatted(file, FieldNames.safe(kind), meant));
            });
        }
        byKind.computeIfAbsent(kind, unused -> new ArrayList<>()).add(document);
    }

    /** Those that the job would see in a cluster. A manifest with no namespace lands in whichever it is applied to. */
    Secrets jobSecrets() {
        Map<String, Map<String, byte[]>> visible = new HashMap<>();
        for (SecretManifest secret : secrets) {
            if (secret.metadata().sharesNamespaceWith(job.metadata())
                    && visible.put(secret.metadata().name(), secret.values()) != null) {
                throw new InvalidJobException("Secret \"%s\" is given twice; remove one."
                        .formatted(secret.metadata().name()));
            }
        }
        return new Secrets() {
            @Override
            public Map<String, byte[]> read(String name) {
                return visible.getOrDefault(name, Map.of());
            }

            @Override
            public String remedy() {
                return "put it in the job's file or in another given with -f, in the job's namespace";
            }
        };
    }
}
