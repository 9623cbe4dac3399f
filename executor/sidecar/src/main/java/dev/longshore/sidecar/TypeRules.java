package dev.longshore.sidecar;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.protocol.Glob;
import dev.longshore.protocol.Mapping;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Applies {@code mapping.types}. */
final class TypeRules {
    private static final List<List<String>> ALIASES = Stream.of(
                    "int,integer,int4",
                    "bigint,int8",
                    "smallint,int2",
                    "numeric,decimal,dec",
                    "boolean,bool",
                    "real,float4",
                    "double,double precision,float8",
                    "varchar,character varying,char varying",
                    "char,character,bpchar",
                    "varbinary,binary varying",
                    "varbit,bit varying",
                    "clob,character large object",
                    "blob,binary large object",
                    "timestamp,timestamp without time zone",
                    "timestamptz,timestamp with time zone",
                    "time,time without time zone",
                    "timetz,time with time zone")
            .map(names -> List.of(names.split(",")))
            .toList();

    /** The name, its modifier, more of the name, and what makes the type another one. */
    private static final Pattern PARTS =
            Pattern.compile("(?s)([^(]*?)(\\(.*\\))?( with(?:out)? time zone)?((?: unsigned| zerofill|\\[]| array)*)");

    private TypeRules() {}

    /** What the first rule that matches makes of a type, as its source declares it. */
    static Optional<String> apply(List<Mapping.TypeRule> rules, String declared) {
        if (rules.isEmpty()) {
            return Optional.empty();
        }
        Set<String> spellings = spellings(tidy(declared));
        return rules.stream()
                .filter(rule -> spellings.stream().anyMatch(spelling -> Glob.matches(tidy(rule.from()), spelling)))
                .map(Mapping.TypeRule::to)
                .findFirst();
    }

    /** Under each of its names, with its modifier and without. */
    private static Set<String> spellings(String declared) {
        Set<String> spellings = new HashSet<>(Set.of(declared));
        Matcher parts = PARTS.matcher(declared.replaceFirst(" (character set|collate) \\w+( collate \\w+)?$", ""));
        if (parts.matches()) {
            String name = parts.group(1) + requireNonNullElse(parts.group(3), "");
            String modifier = requireNonNullElse(parts.group(2), "");
            for (String alias : ALIASES.stream()
                    .filter(names -> names.contains(name))
                    .findFirst()
                    .orElse(List.of(name))) {
                int zone = alias.contains(" time zone") ? alias.indexOf(' ') : alias.length();
                spellings.add(alias + parts.group(4));
                spellings.add(alias.substring(0, zone) + modifier + alias.substring(zone) + parts.group(4));
            }
        }
        return spellings;
    }

    private static String tidy(String type) {
        return type.strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " ").replaceAll(" ?([(,\\[]) ?| (\\))", "$1$2");
    }
}
