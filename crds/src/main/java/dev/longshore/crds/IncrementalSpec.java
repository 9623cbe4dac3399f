package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.IntOrString;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record IncrementalSpec(
        @Required
        @Size(min = 1, max = 256)
        @JsonPropertyDescription("A column of numbers, dates or timestamps that grows when a row is added or changed.")
        String column,

        @SchemaFrom(type = IntOrString.class)
        @JsonPropertyDescription(
                "How far before the last load's end to begin: a duration for times (5m without it), a number for numbers (0).")
        String lookback) {
    public IncrementalSpec {
        column = requireNonNullElse(column, "");
        lookback = requireNonNullElse(lookback, "");
    }
}
