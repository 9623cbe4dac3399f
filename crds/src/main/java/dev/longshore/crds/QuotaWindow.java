package dev.longshore.crds;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record QuotaWindow(
        @Size(max = 7) @JsonPropertyDescription("The days on which it begins. Without it, every day.")
        List<Day> days,

        @Required @Pattern("^([01][0-9]|2[0-3]):[0-5][0-9]$") @JsonPropertyDescription("When it begins, as HH:MM.")
        String from,

        @Required
        @Pattern("^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$")
        @JsonPropertyDescription("When it ends, as HH:MM. If that isn't after from, it ends on the next day.")
        String to,

        @Min(0) @Max(QuotaLimits.MOST) @JsonPropertyDescription("Replaces the quota's own meanwhile.") @Nullable
        Integer maxConnections,

        @Min(0) @Max(QuotaLimits.MOST) @JsonPropertyDescription("Replaces the quota's own meanwhile.") @Nullable
        Integer maxConcurrency,

        @JsonPropertyDescription("Replaces the quota's own meanwhile.") @Nullable
        Quantity maxBytesPerSecond)
        implements QuotaLimits {
    public enum Day {
        Mon,
        Tue,
        Wed,
        Thu,
        Fri,
        Sat,
        Sun
    }

    public QuotaWindow {
        days = days == null ? List.of() : List.copyOf(days);
    }
}
