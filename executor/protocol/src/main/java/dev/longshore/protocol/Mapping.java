package dev.longshore.protocol;

import java.util.List;
import java.util.Locale;

/**
 * The rules for every table of a job.
 *
 * @param tableName with {@code ${table}} for the source's name
 */
public record Mapping(
        String tableName,
        NameCase nameCase,
        List<TypeRule> types,
        List<Mask> columns,
        List<ColumnRule> addColumns,
        boolean nullInvalidDates,
        boolean stripNulBytes) {
    public static final Mapping NONE =
            new Mapping("${table}", NameCase.PRESERVE, List.of(), List.of(), List.of(), false, false);

    public enum NameCase {
        PRESERVE,
        LOWER,
        UPPER;

        public String apply(String name) {
            return switch (this) {
                case PRESERVE -> name;
                case LOWER -> name.toLowerCase(Locale.ROOT);
                case UPPER -> name.toUpperCase(Locale.ROOT);
            };
        }
    }

    public record TypeRule(String from, String to) {}

    /** @param expression what is read in place of the matching columns; empty to drop them */
    public record Mask(String match, String expression) {}

    public Mapping {
        types = List.copyOf(types);
        columns = List.copyOf(columns);
        addColumns = List.copyOf(addColumns);
    }

    public Mapping withColumns(List<Mask> masks, List<ColumnRule> added) {
        return new Mapping(tableName, nameCase, types, masks, added, nullInvalidDates, stripNulBytes);
    }
}
