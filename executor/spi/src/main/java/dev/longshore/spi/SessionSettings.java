package dev.longshore.spi;

import dev.longshore.protocol.Endpoint;
import dev.longshore.protocol.Timeouts;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * @param endpoint whose properties include the values of the secret ones
 * @param driver the classes of a driver that isn't bundled
 * @param owner names the job's staging and records in a target
 * @param connectionName how the connection names itself to the server
 * @param timeout how long the server may wait for this session, when silent, before ending it
 * @param patience how long this session waits for a silent server
 */
public record SessionSettings(
        Endpoint endpoint,
        Optional<Credentials> credentials,
        String owner,
        String connectionName,
        Duration timeout,
        Timeouts patience,
        Map<String, String> params,
        Optional<Tls> tls,
        Optional<ClassLoader> driver) {
    /** For a bundled driver, without {@code tls}. */
    public SessionSettings(
            Endpoint endpoint,
            Optional<Credentials> credentials,
            String owner,
            String connectionName,
            Duration timeout,
            Timeouts patience,
            Map<String, String> params) {
        this(
                endpoint,
                credentials,
                owner,
                connectionName,
                timeout,
                patience,
                params,
                Optional.empty(),
                Optional.empty());
    }
}
