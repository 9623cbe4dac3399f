package dev.longshore.sidecar;

import dev.longshore.protocol.ColumnRule;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Fills a job's params into names and constants. A source fills them into SQL, since it knows how to quote them. */
record Params(Map<String, String> values) {
    private static final Pattern PARAM = Pattern.compile("\\$\\{([^{}]{1,256})}");

    /** These, and {@code ${table}}. */
    Params withTable(String table) {
        Map<String, String> more = new HashMap<>(values);
        more.put("table", table);
        return new Params(more);
    }

    String fill(String field, String text) {
        return PARAM.matcher(text).replaceAll(found -> {
            String value = values.get(found.group(1));
            if (value == null) {
                throw new LoadException(
                        Reason.INVALID_SPEC,
                        field + " names " + found.group() + ", which spec.params lacks; add it there.");
            }
            return Matcher.quoteReplacement(value);
        });
    }

    /** An empty name would be taken for one that isn't given. */
    String name(String field, String text) {
        String name = fill(field, text);
        if (name.isEmpty() && !text.isEmpty()) {
            throw new LoadException(
                    Reason.INVALID_SPEC, field + " is empty once its params are filled in; give them values.");
        }
        return name;
    }

    List<ColumnRule> columns(String list, List<ColumnRule> rules) {
        return IntStream.range(0, rules.size())
                .mapToObj(i -> column(list + "[" + i + "]", rules.get(i)))
                .toList();
    }

    private ColumnRule column(String field, ColumnRule rule) {
        String text = switch (rule.origin()) {
            case NAME -> name(field + ".name", rule.text());
            case VALUE -> fill(field + ".value", rule.text());
            case EXPRESSION -> rule.text();
        };
        return new ColumnRule(rule.origin(), text, name(field + ".as", rule.as()), rule.type());
    }
}
