package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Quantity;
import org.jspecify.annotations.Nullable;

/** The kinds of a pod's volume that reach nothing outside the job's namespace. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record VolumeSpec(
        @Required @Size(max = 63) @JsonPropertyDescription("What volumeMounts calls it.") @Nullable
        String name,

        @JsonPropertyDescription("As on a pod.") @Nullable Claim persistentVolumeClaim,
        @JsonPropertyDescription("As on a pod.") @Nullable EmptyDir emptyDir,
        @JsonPropertyDescription("As on a pod.") @Nullable Config configMap) {
    public static final int MAX_VOLUMES = 16;

    public record Claim(
            @Required @Size(max = 253) @Nullable String claimName,
            @Default("false") Boolean readOnly) {
        public Claim {
            readOnly = requireNonNullElse(readOnly, false);
        }
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record EmptyDir(@Nullable Quantity sizeLimit) {}

    public record Config(
            @Required @Size(max = 253) @Nullable String name) {}

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    public record Mount(
            @Required @Size(max = 63) @Nullable String name,
            @Required @Size(max = 1024) @Nullable String mountPath,
            @Size(max = 1024) String subPath,
            @Default("false") Boolean readOnly) {
        public Mount {
            subPath = requireNonNullElse(subPath, "");
            readOnly = requireNonNullElse(readOnly, false);
        }
    }
}
