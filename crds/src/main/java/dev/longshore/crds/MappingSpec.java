package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record MappingSpec(
        @Size(min = 1, max = 256)
        @JsonPropertyDescription("The name in the target of a table without as, such as ods_${table}.")
        String tableName,

        @Default("Preserve")
        @JsonPropertyDescription("The letter case in the target of the tables and columns that have no as.")
        NameCase nameCase,

        @Size(max = MAX_RULES)
        @JsonPropertyDescription("The types that created tables get. The first rule that matches wins.")
        List<TypeRule> types,

        @Size(max = MAX_RULES)
        @JsonPropertyDescription("Columns to drop or mask at the source. The first rule that matches wins.")
        List<ColumnRule> columns,

        @Size(max = MAX_RULES) @JsonPropertyDescription("Constants and expressions to add to every table.")
        List<ColumnSpec> addColumns,

        @Default("Fail")
        @JsonPropertyDescription("For MySQL's 0000-00-00 and the like: Fail where the target lacks them, or SetNull.")
        InvalidDates invalidDates,

        @Default("Fail") @JsonPropertyDescription("For NUL in text: Fail where the target can't hold it, or Strip.")
        NulBytes nulBytes) {
    public static final int MAX_RULES = 256;

    public enum NameCase {
        Preserve,
        Lower,
        Upper
    }

    public enum InvalidDates {
        Fail,
        SetNull
    }

    public enum NulBytes {
        Fail,
        Strip
    }

    public record TypeRule(
            @Required
            @Size(min = 1, max = 256)
            @JsonPropertyDescription("A type as the source declares it, in any letter case; a glob.")
            @Nullable
            String from,

            @Required @Size(min = 1, max = 256) @JsonPropertyDescription("A type in the target's SQL.") @Nullable
            String to) {}

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    public record ColumnRule(
            @Required
            @Size(min = 1, max = 256)
            @JsonPropertyDescription("A glob over the source's column names, in any letter case.")
            @Nullable
            String match,

            @JsonPropertyDescription("Leave these columns out.")
            Boolean drop,

            @Size(min = 1, max = TargetSpec.MAX_SQL_CHARACTERS)
            @JsonPropertyDescription("Read this in their place, in the source's SQL; ${column} is the column.")
            String expression) {
        public ColumnRule {
            drop = requireNonNullElse(drop, false);
            expression = requireNonNullElse(expression, "");
        }
    }

    public MappingSpec {
        tableName = requireNonNullElse(tableName, "");
        nameCase = requireNonNullElse(nameCase, NameCase.Preserve);
        types = types == null ? List.of() : List.copyOf(types);
        columns = columns == null ? List.of() : List.copyOf(columns);
        addColumns = addColumns == null ? List.of() : List.copyOf(addColumns);
        invalidDates = requireNonNullElse(invalidDates, InvalidDates.Fail);
        nulBytes = requireNonNullElse(nulBytes, NulBytes.Fail);
    }
}
