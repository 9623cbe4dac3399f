package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
@ValidationRule(value = "has(self.name) != has(self.match)", message = "give either name or match")
@ValidationRule(value = "!has(self.exclude) || has(self.match)", message = "exclude goes with match")
public record TableSpec(
        @Size(min = 1, max = 256) @JsonPropertyDescription("A table or view, as the source spells it, without quotes.")
        String name,

        @Size(min = 1, max = 256) @JsonPropertyDescription("A glob, with * and ?, that takes tables but not views.")
        String match,

        @Size(max = 256) @JsonPropertyDescription("Globs for the tables that match must not take.")
        List<String> exclude,

        @Size(min = 1, max = 256)
        @JsonPropertyDescription("The name in the target, for an entry with name. Without it, the source's.")
        String as,

        @JsonPropertyDescription("Overrides target.mode.") @Nullable
        WriteMode mode,

        @Size(max = MAX_KEYS)
        @JsonPropertyDescription(
                "With Upsert: the columns that rows are merged by. A unique index of the target must have exactly these. Without it, the primary key.")
        List<String> keys,

        @Size(min = 1, max = TargetSpec.MAX_SQL_CHARACTERS)
        @JsonPropertyDescription(
                "With Replace: a condition in the target's SQL. Only the rows that meet it go, and every incoming row must meet it.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable
        String replaceWhere,

        @Size(max = TargetSpec.MAX_STATEMENTS) @JsonPropertyDescription("Runs in place of target.preSql.")
        List<String> preSql,

        @Size(max = TargetSpec.MAX_STATEMENTS) @JsonPropertyDescription("Runs in place of target.postSql.")
        List<String> postSql,

        @JsonPropertyDescription("Overrides any field of spec.split.") @Nullable
        TableSplitSpec split) {
    public static final int MAX_KEYS = 32;

    public TableSpec {
        name = requireNonNullElse(name, "");
        match = requireNonNullElse(match, "");
        exclude = exclude == null ? List.of() : List.copyOf(exclude);
        as = requireNonNullElse(as, "");
        keys = keys == null ? List.of() : List.copyOf(keys);
        preSql = preSql == null ? List.of() : List.copyOf(preSql);
        postSql = postSql == null ? List.of() : List.copyOf(postSql);
    }
}
