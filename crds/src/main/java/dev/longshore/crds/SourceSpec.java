package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
@ValidationRule(value = EndpointSpec.NO_PASSWORD_RULE, message = EndpointSpec.NO_PASSWORD_MESSAGE)
public record SourceSpec(
        @Required
        @Size(min = 1, max = 2048)
        @JsonPropertyDescription(
                "A JDBC URL, such as jdbc:postgresql://shop-db:5432/shop. A password in it is refused.")
        @Nullable
        String url,

        @JsonPropertyDescription(
                "The Secret, in this namespace, with the user name and the password. Without it, no login is sent.")
        @Nullable
        SecretRef secretRef,

        @JsonPropertyDescription("The schema to read. Without it, the connection's own.")
        String schema,

        @Default("10")
        @Min(1)
        @Max(1000)
        @JsonPropertyDescription("The most connections that this job opens to the source. Quotas may grant fewer.")
        Integer maxConnections,

        @Default("Snapshot")
        @JsonPropertyDescription(
                "Snapshot reads each table as of one moment. PerSplit reads each split at its own, so a row that changes meanwhile may be missed or doubled.")
        Consistency consistency,

        @Default("false")
        @JsonPropertyDescription(
                "On MySQL and MariaDB: writers may be blocked for up to a second, so that several readers start at one moment.")
        Boolean allowReadLock,

        @JsonPropertyDescription("Settings for the driver.") Map<String, String> properties,

        @Size(max = 32)
        @JsonPropertyDescription(
                "Settings for the driver, each with the key in secretRef's Secret that holds its value.")
        Map<String, String> secretProperties,

        @JsonPropertyDescription("Requires TLS, and checks the server's certificate and host name.") @Nullable
        TlsSpec tls,

        @JsonPropertyDescription(
                "The JDBC driver of a database that has none bundled: image and path, or url and sha256.")
        @Nullable
        DriverSpec driver)
        implements EndpointSpec {
    public enum Consistency {
        Snapshot,
        PerSplit
    }

    public SourceSpec {
        schema = requireNonNullElse(schema, "");
        maxConnections = requireNonNullElse(maxConnections, 10);
        allowReadLock = requireNonNullElse(allowReadLock, false);
        consistency = requireNonNullElse(consistency, Consistency.Snapshot);
        properties = properties == null ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(properties));
        secretProperties =
                secretProperties == null ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(secretProperties));
    }
}
