package dev.longshore.sidecar;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Secrets as the kubelet mounts them: a folder each, with a file for each key. */
record MountedSecrets(Path root) implements Secrets {
    @Override
    public Map<String, byte[]> read(String name) throws IOException {
        Path folder = root.resolve(name);
        Map<String, byte[]> values = new HashMap<>();
        if (Files.isDirectory(folder)) {
            try (Stream<Path> entries = Files.list(folder)) {
                for (Path key : entries.filter(Files::isRegularFile).toList()) {
                    values.put(key.getFileName().toString(), Files.readAllBytes(key));
                }
            }
        }
        return values;
    }

    @Override
    public String remedy() {
        return "create it in the job's namespace";
    }
}
