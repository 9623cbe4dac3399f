package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.IntOrString;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record ColumnSpec(
        @Size(min = 1, max = 256)
        @JsonPropertyDescription("A column of the source. Give one of name, value and expression.")
        String name,

        @SchemaFrom(type = IntOrString.class)
        @JsonPropertyDescription(
                "A constant. It is a number or a boolean if it is written like one, and otherwise text.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable
        String value,

        @Size(min = 1, max = TargetSpec.MAX_SQL_CHARACTERS)
        @JsonPropertyDescription("An expression in the source's SQL.")
        String expression,

        @Size(min = 1, max = 256)
        @JsonPropertyDescription("The name in the target. A value or an expression needs one.")
        String as,

        @Size(min = 1, max = 256)
        @JsonPropertyDescription("The type that a created table gets for it, in the target's SQL.")
        String type) {
    public static final int MAX_COLUMNS = 2000;

    public ColumnSpec {
        name = requireNonNullElse(name, "");
        expression = requireNonNullElse(expression, "");
        as = requireNonNullElse(as, "");
        type = requireNonNullElse(type, "");
    }
}
