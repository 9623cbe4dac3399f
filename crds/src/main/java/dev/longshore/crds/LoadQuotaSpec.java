package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record LoadQuotaSpec(
        @Size(max = 100)
        @JsonPropertyDescription(
                "The names of one server, as host:port; * and ? are globs, and no port means any. Without it, the quota covers all loads together.")
        List<String> endpoints,

        @Min(0)
        @Max(QuotaLimits.MOST)
        @JsonPropertyDescription(
                "Every connection of Longshore's to it, from any namespace and for any purpose. Without it, the chart's default for each server still applies.")
        @Nullable
        Integer maxConnections,

        @Min(0)
        @Max(QuotaLimits.MOST)
        @JsonPropertyDescription("Tables loading at once. Without it, no limit.")
        @Nullable
        Integer maxConcurrency,

        @JsonPropertyDescription("Bytes moved each second, over all pods. Without it, no limit.") @Nullable
        Quantity maxBytesPerSecond,

        @Default("UTC") @Size(max = 64) @JsonPropertyDescription("The time zone of the windows, such as Europe/Berlin.")
        String timeZone,

        @Size(max = 100)
        @JsonPropertyDescription("Times with other limits. Where windows overlap, the lowest limit holds.")
        List<QuotaWindow> windows,

        @Default("false") @JsonPropertyDescription("Drain Longshore's connections to it to none.")
        Boolean suspend)
        implements QuotaLimits {
    public LoadQuotaSpec {
        endpoints = endpoints == null ? List.of() : List.copyOf(endpoints);
        timeZone = requireNonNullElse(timeZone, "UTC");
        windows = windows == null ? List.of() : List.copyOf(windows);
        suspend = requireNonNullElse(suspend, false);
    }
}
