package dev.longshore.core;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.crds.EndpointSpec;
import dev.longshore.crds.LoadJobSpec;
import dev.longshore.crds.SecretRef;
import dev.longshore.crds.SplitSpec;
import dev.longshore.crds.TableSpec;
import dev.longshore.crds.TargetSpec;
import dev.longshore.crds.WriteMode;
import dev.longshore.protocol.Endpoint;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.SplitRule;
import dev.longshore.protocol.TableRule;
import dev.longshore.protocol.WriteRule;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns a spec into what a sidecar is told. */
final class Definitions {
    /** Driver settings that would send a connection somewhere that the URL's host, and so a quota, doesn't show. */
    private static final Pattern REDIRECT = Pattern.compile("(?i)(pg)?(host|port)|service");

    private static final Pattern URL_PARAMETER = Pattern.compile("[?&]([^=&]+)=");
    private static final Pattern PASSWORD_IN_URL = Pattern.compile(EndpointSpec.PASSWORD_IN_URL);
    private static final Pattern PASSWORD_KEY = Pattern.compile("(?i).*(password|pwd)[0-9]*");

    private Definitions() {}

    static Endpoint endpoint(String end, EndpointSpec spec) {
        String field = "spec." + end;
        String url = Fields.required(field + ".url", spec.url());
        Fields.within("The length of " + field + ".url", url.length(), 1, 2048);
        Fields.check(
                !PASSWORD_IN_URL.matcher(url).find(),
                field + ".url",
                "holds a password; move it to the Secret that secretRef names");
        Fields.check(
                url.startsWith("jdbc:"),
                field + ".url",
                "must begin with jdbc:, as in jdbc:postgresql://host:5432/database");
        spec.properties().forEach((key, value) -> {
            Fields.check(value != null, field + ".properties." + key, "needs a value");
            Fields.check(
                    !PASSWORD_KEY.matcher(key).matches(),
                    field + ".properties." + key,
                    "holds a password; move it to the Secret that secretRef names");
        });
        Stream.concat(
                        URL_PARAMETER.matcher(url).results().map(found -> found.group(1)),
                        spec.properties().keySet().stream())
                .forEach(key -> Fields.check(
                        !REDIRECT.matcher(key).matches(),
                        field,
                        "sets " + key + "; put the host and port after the // of url, where quotas can see them"));
        return new Endpoint(
                end,
                url,
                spec.schema(),
                Optional.ofNullable(spec.secretRef()).map(secret -> login(field + ".secretRef", secret)),
                spec.properties());
    }

    private static Endpoint.Login login(String field, SecretRef secret) {
        String name = Fields.required(field + ".name", secret.name());
        Fields.check(
                name.matches(SecretRef.NAME),
                field + ".name",
                "must be a Secret's name: lower-case letters, digits, - and .");
        Fields.check(
                secret.usernameKey().matches(SecretRef.KEY), field + ".usernameKey", "must be a key of the Secret");
        Fields.check(
                secret.passwordKey().matches(SecretRef.KEY), field + ".passwordKey", "must be a key of the Secret");
        return new Endpoint.Login(name, secret.usernameKey(), secret.passwordKey());
    }

    static List<TableRule> rules(LoadJobSpec spec, TargetSpec target) {
        Fields.within("The number of entries in spec.tables", spec.tables().size(), 0, LoadJobSpec.MAX_TABLE_ENTRIES);
        WriteRule usual = WriteRules.of(target);
        if (spec.tables().isEmpty()) {
            return List.of(new TableRule(
                    "", "*", List.of(), "", mode(target.mode()), splitRule("spec.split", spec.split()), usual));
        }
        List<TableRule> rules = new ArrayList<>();
        for (TableSpec table : spec.tables()) {
            String field = "spec.tables[" + rules.size() + "]";
            Fields.check(table.name().isEmpty() != table.match().isEmpty(), field, "needs either name or match");
            Fields.check(
                    table.exclude().isEmpty() || !table.match().isEmpty(),
                    field + ".exclude",
                    "goes with match, not with name");
            Fields.check(
                    table.as().isEmpty() || table.match().isEmpty(),
                    field + ".as",
                    "goes with name, since match may take several tables");
            WriteMode mode = requireNonNullElse(table.mode(), target.mode());
            rules.add(new TableRule(
                    table.name(),
                    table.match(),
                    table.exclude(),
                    table.as(),
                    mode(mode),
                    splitRule(splitField(table, rules.size()), split(spec, table)),
                    WriteRules.of(field, table, mode, usual)));
        }
        return rules;
    }

    /** One for each of {@link #rules}. */
    static List<Sizing> sizings(LoadJobSpec spec) {
        Sizing usual = Sizing.of("spec.split", spec.split());
        List<Sizing> sizings = new ArrayList<>();
        for (TableSpec table : spec.tables()) {
            sizings.add(
                    table.split() == null ? usual : Sizing.of(splitField(table, sizings.size()), split(spec, table)));
        }
        return sizings.isEmpty() ? List.of(usual) : sizings;
    }

    private static SplitSpec split(LoadJobSpec spec, TableSpec table) {
        return table.split() == null ? spec.split() : table.split().over(spec.split());
    }

    private static String splitField(TableSpec table, int index) {
        return table.split() == null ? "spec.split" : "spec.tables[" + index + "].split";
    }

    private static SplitRule splitRule(String field, SplitSpec split) {
        Fields.within("The length of " + field + ".column", split.column().length(), 0, 256);
        return new SplitRule(
                switch (split.strategy()) {
                    case Auto -> SplitRule.Strategy.AUTO;
                    case Count -> SplitRule.Strategy.COUNT;
                    case Condition -> SplitRule.Strategy.CONDITION;
                },
                split.column());
    }

    private static Mode mode(WriteMode mode) {
        return switch (mode) {
            case Create -> Mode.CREATE;
            case Append -> Mode.APPEND;
            case Replace -> Mode.REPLACE;
            case ReplacePartitions -> Mode.REPLACE_PARTITIONS;
            case Upsert -> Mode.UPSERT;
        };
    }
}
