package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
@JsonIgnoreProperties(ignoreUnknown = true)
public record LoadQuotaStatus(
        @JsonPropertyDescription("Connections granted, or not yet known to be closed.")
        int connections,

        @JsonPropertyDescription("The limit in force now, after windows and suspend.") @Nullable
        Integer maxConnections,

        @JsonPropertyDescription("Tables that may be loading.")
        int concurrency,

        @JsonPropertyDescription("Jobs under this quota that wait for their first connection.")
        int queuedJobs,

        @JsonPropertyDescription("The 50 jobs that hold the most.")
        List<Holder> holders,

        @JsonPropertyDescription("What is wrong with the spec, if anything. Such a quota grants nothing.")
        String message) {
    public record Holder(
            @JsonPropertyDescription("As namespace/name.") String job,

            @JsonPropertyDescription("What it holds of this quota.")
            int connections) {}

    public LoadQuotaStatus {
        holders = holders == null ? List.of() : List.copyOf(holders);
        message = requireNonNullElse(message, "");
    }
}
