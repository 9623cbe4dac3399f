package dev.longshore.crds;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

public record TlsSpec(
        @Required
        @JsonPropertyDescription(
                "The Secret, in this namespace, with ca.crt, and with tls.crt and tls.key if the server wants a client certificate.")
        @Nullable
        Secret secretRef) {
    public record Secret(
            @Required @Size(max = 253) @Pattern(SecretRef.NAME) @JsonPropertyDescription("The Secret's name.") @Nullable
            String name) {}
}
