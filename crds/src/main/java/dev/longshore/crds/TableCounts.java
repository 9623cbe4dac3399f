package dev.longshore.crds;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;

public record TableCounts(
        @JsonPropertyDescription("All of the job's tables.") int total,

        @JsonPropertyDescription("Begun and not yet published.")
        int running,

        @JsonPropertyDescription("Published.") int succeeded,

        @JsonPropertyDescription("Given up; their targets are as they were.")
        int failed) {
    public static final TableCounts NONE = new TableCounts(0, 0, 0, 0);
}
