package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Quantity;

public record SplitSpec(
        @Default("Auto")
        @JsonPropertyDescription(
                "Auto: page ranges where the source has them, or else ranges of the column. Count: equal row counts. Condition: equal ranges of the column, with the heavy ones divided.")
        SplitStrategy strategy,

        @Size(max = 256)
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonPropertyDescription(
                "The column to split by, which every table must have; it should lead an index. Without it, the primary key's leading column, and a view gets one reader.")
        String column,

        @Default("1Gi")
        @JsonPropertyDescription(
                "A table gets one connection for each such share of its size, up to source.maxConnections.")
        Quantity bytesPerConnection,

        @Default("1.7")
        @Min(1)
        @Max(100)
        @JsonPropertyDescription(
                "A table is cut into its connections times this many splits, so that quick connections take more.")
        Double waves,

        @Default("50Mi") @JsonPropertyDescription("No split is smaller. Smaller tables are loaded whole, in groups.")
        Quantity minSize,

        @Default("1Gi")
        @JsonPropertyDescription(
                "No split is larger. It bounds the work that a failure costs, and how long a job takes to give back a connection.")
        Quantity maxSize) {
    @SuppressWarnings("NullAway") // Null is how a manifest leaves a field out.
    static final SplitSpec DEFAULTS = new SplitSpec(null, null, null, null, null, null);

    public SplitSpec {
        strategy = requireNonNullElse(strategy, SplitStrategy.Auto);
        column = requireNonNullElse(column, "");
        bytesPerConnection = requireNonNullElse(bytesPerConnection, new Quantity("1", "Gi"));
        waves = requireNonNullElse(waves, 1.7);
        minSize = requireNonNullElse(minSize, new Quantity("50", "Mi"));
        maxSize = requireNonNullElse(maxSize, new Quantity("1", "Gi"));
    }
}
