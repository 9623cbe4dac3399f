package dev.longshore.core;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.crds.ColumnSpec;
import dev.longshore.crds.MappingSpec;
import dev.longshore.crds.TableSpec;
import dev.longshore.protocol.ColumnRule;
import dev.longshore.protocol.Mapping;
import dev.longshore.protocol.ReadRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks the fields that say what is read from the source. What the SQL means is the source's to check. */
final class TableRules {
    private TableRules() {}

    static ReadRule read(String field, TableSpec table) {
        return new ReadRule(
                table.query(),
                requireNonNullElse(table.where(), ""),
                columns(field + ".columns", table.columns()),
                Optional.ofNullable(table.incremental())
                        .map(spec -> new ReadRule.Incremental(
                                Fields.required(field + ".incremental.column", spec.column()), spec.lookback())));
    }

    static Mapping mapping(@Nullable MappingSpec spec) {
        if (spec == null) {
            return Mapping.NONE;
        }
        return new Mapping(
                spec.tableName().isEmpty() ? Mapping.NONE.tableName() : spec.tableName(),
                switch (spec.nameCase()) {
                    case Preserve -> Mapping.NameCase.PRESERVE;
                    case Lower -> Mapping.NameCase.LOWER;
                    case Upper -> Mapping.NameCase.UPPER;
                },
                spec.types().stream()
                        .map(rule -> new Mapping.TypeRule(
                                Fields.required("spec.mapping.types[].from", rule.from()),
                                Fields.required("spec.mapping.types[].to", rule.to())))
                        .toList(),
                spec.columns().stream().map(TableRules::mask).toList(),
                columns("spec.mapping.addColumns", spec.addColumns()),
                spec.invalidDates() == MappingSpec.InvalidDates.SetNull,
                spec.nulBytes() == MappingSpec.NulBytes.Strip);
    }

    static Map<String, String> params(Map<String, String> params) {
        params.forEach((name, value) -> Fields.check(value != null, "spec.params." + name, "needs a value"));
        return params;
    }

    private static Mapping.Mask mask(MappingSpec.ColumnRule rule) {
        Fields.check(
                rule.drop() == rule.expression().isEmpty(),
                "spec.mapping.columns[]",
                "needs either drop or expression");
        return new Mapping.Mask(Fields.required("spec.mapping.columns[].match", rule.match()), rule.expression());
    }

    private static List<ColumnRule> columns(String field, List<ColumnSpec> specs) {
        List<ColumnRule> rules = new ArrayList<>();
        for (ColumnSpec spec : specs) {
            String entry = field + "[" + rules.size() + "]";
            String value = spec.value();
            Fields.check(
                    Stream.of(
                                            !spec.name().isEmpty(),
                                            value != null,
                                            !spec.expression().isEmpty())
                                    .filter(given -> given)
                                    .count()
                            == 1,
                    entry,
                    "needs one of name, value and expression");
            Fields.check(!spec.name().isEmpty() || !spec.as().isEmpty(), entry, "needs as, to name the column");
            rules.add(
                    value != null
                            ? new ColumnRule(ColumnRule.Origin.VALUE, value, spec.as(), spec.type())
                            : spec.name().isEmpty()
                                    ? new ColumnRule(
                                            ColumnRule.Origin.EXPRESSION, spec.expression(), spec.as(), spec.type())
                                    : new ColumnRule(ColumnRule.Origin.NAME, spec.name(), spec.as(), spec.type()));
        }
        return rules;
    }
}
