package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Quantity;
import org.jspecify.annotations.Nullable;

/** Has no defaults: what it leaves out comes from {@code spec.split}. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TableSplitSpec(
        @JsonPropertyDescription("Overrides spec.split.strategy.") @Nullable
        SplitStrategy strategy,

        @Size(max = 256)
        @JsonPropertyDescription("Overrides spec.split.column; empty for the primary key's leading column.")
        @Nullable
        String column,

        @JsonPropertyDescription("Overrides spec.split.bytesPerConnection.") @Nullable
        Quantity bytesPerConnection,

        @Min(1) @Max(100) @JsonPropertyDescription("Overrides spec.split.waves.") @Nullable
        Double waves,

        @JsonPropertyDescription("Overrides spec.split.minSize.") @Nullable
        Quantity minSize,

        @JsonPropertyDescription("Overrides spec.split.maxSize.") @Nullable
        Quantity maxSize) {
    public SplitSpec over(SplitSpec job) {
        return new SplitSpec(
                requireNonNullElse(strategy, job.strategy()),
                requireNonNullElse(column, job.column()),
                requireNonNullElse(bytesPerConnection, job.bytesPerConnection()),
                requireNonNullElse(waves, job.waves()),
                requireNonNullElse(minSize, job.minSize()),
                requireNonNullElse(maxSize, job.maxSize()));
    }
}
