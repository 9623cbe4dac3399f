package dev.longshore.protocol;

import static java.util.Objects.requireNonNullElse;

import java.util.List;

/**
 * An entry of {@code spec.tables}, with the job's settings folded in.
 *
 * @param name the table or view; empty where the rule has a glob
 * @param match a glob over tables, with {@code *} and {@code ?}; empty where the rule has a name
 * @param as the name in the target; empty to keep the source's
 */
public record TableRule(
        String name,
        String match,
        List<String> exclude,
        String as,
        Mode mode,
        SplitRule split,
        WriteRule write,
        ReadRule read) {
    public TableRule {
        exclude = List.copyOf(exclude);
        // An operator that knows no strategies sends none.
        split = requireNonNullElse(split, SplitRule.AUTO);
        write = requireNonNullElse(write, WriteRule.PLAIN);
        read = requireNonNullElse(read, ReadRule.ALL);
    }

    public TableRule(String name, String match, List<String> exclude, String as, Mode mode) {
        this(name, match, exclude, as, mode, SplitRule.AUTO, WriteRule.PLAIN, ReadRule.ALL);
    }
}
