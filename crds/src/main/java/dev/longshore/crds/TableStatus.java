package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record TableStatus(
        @JsonPropertyDescription("Its name in the target.") String name,

        @JsonPropertyDescription("Queued, Running, Succeeded or Failed.")
        Phase phase,

        @JsonPropertyDescription("Of its estimated bytes.") int percent,
        @JsonPropertyDescription("Rows moved so far.") long rows,

        @JsonPropertyDescription("Rows that went to the reject table.") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        long rejectedRows,

        @JsonPropertyDescription("Its size by the source's catalog.")
        long estimatedBytes,

        @JsonPropertyDescription("How many connections the plan gave it.")
        int connections,

        @JsonPropertyDescription("How many splits it is cut into.")
        int splits,

        @JsonPropertyDescription("How many of them are staged.")
        int splitsDone,

        @JsonPropertyDescription("Why it failed, in one word.")
        String reason,

        @JsonPropertyDescription("Why it failed, or what it is retrying.")
        String message) {
    public TableStatus {
        reason = requireNonNullElse(reason, "");
        message = requireNonNullElse(message, "");
    }
}
