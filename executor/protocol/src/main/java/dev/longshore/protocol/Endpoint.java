package dev.longshore.protocol;

import java.util.Map;
import java.util.Optional;

/**
 * One end of a load.
 *
 * @param field {@code source} or {@code target}, for messages
 * @param schema empty for the connection's own
 */
public record Endpoint(String field, String url, String schema, Optional<Login> login, Map<String, String> properties) {
    public Endpoint {
        properties = Map.copyOf(properties);
    }

    /** Where the user name and the password are kept. */
    public record Login(String secret, String usernameKey, String passwordKey) {}
}
