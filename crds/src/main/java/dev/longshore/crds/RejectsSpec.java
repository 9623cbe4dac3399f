package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;

public record RejectsSpec(
        @Default("0")
        @Min(0)
        @Max(RejectsSpec.MOST)
        @JsonPropertyDescription("How many rows of each table may go to _longshore_rejects instead of failing it.")
        Integer max) {
    public static final int MOST = 1_000_000;

    public RejectsSpec {
        max = requireNonNullElse(max, 0);
    }
}
