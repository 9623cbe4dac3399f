package dev.longshore.sidecar;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.io.IOException;
import java.util.Map;
import java.util.TreeSet;

/** What a Secret held when it was read. Its errors name the Secret and its keys, and never a value. */
final class SecretValues {
    private final String description;
    private final Map<String, byte[]> values;

    private SecretValues(String description, Map<String, byte[]> values) {
        this.description = description;
        this.values = values;
    }

    /** @param field the one that names the Secret */
    static SecretValues read(Secrets secrets, String name, String field) {
        String description = "Secret \"%s\" of %s".formatted(name, field);
        SecretValues secret;
        try {
            secret = new SecretValues(description, secrets.read(name));
        } catch (IOException e) {
            throw new LoadException(Reason.MISSING_SECRET, "%s can't be read (%s).".formatted(description, e), e);
        }
        if (secret.values.isEmpty()) {
            throw secret.refusal("doesn't exist or is empty; " + secrets.remedy());
        }
        return secret;
    }

    boolean has(String key) {
        return values.containsKey(key);
    }

    /** @param field the one that names the key */
    String text(String key, String field) {
        return new String(bytes(key, "add it, or name another in " + field), UTF_8);
    }

    byte[] bytes(String key, String remedy) {
        byte[] value = values.get(key);
        if (value == null) {
            throw refusal("has no key \"%s\", only %s; %s"
                    .formatted(key, String.join(", ", new TreeSet<>(values.keySet())), remedy));
        }
        return value;
    }

    LoadException refusal(String complaint) {
        return new LoadException(Reason.MISSING_SECRET, description + " " + complaint + ".");
    }
}
