package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

public record SecretRef(
        @Required @Size(max = 253) @Pattern(SecretRef.NAME) @JsonPropertyDescription("The Secret's name.") @Nullable
        String name,

        @Default("username")
        @Size(max = 253)
        @Pattern(SecretRef.KEY)
        @JsonPropertyDescription("The key that holds the user name.")
        String usernameKey,

        @Default("password")
        @Size(max = 253)
        @Pattern(SecretRef.KEY)
        @JsonPropertyDescription("The key that holds the password.")
        String passwordKey) {
    public static final String NAME = "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$";
    public static final String KEY = "^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$";

    public SecretRef {
        usernameKey = requireNonNullElse(usernameKey, "username");
        passwordKey = requireNonNullElse(passwordKey, "password");
    }
}
