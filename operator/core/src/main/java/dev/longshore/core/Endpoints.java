package dev.longshore.core;

import dev.longshore.crds.EndpointSpec;
import dev.longshore.crds.SecretRef;
import dev.longshore.protocol.Endpoint;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks a source or a target, and turns it into what a sidecar is told. */
final class Endpoints {
    /** Driver settings that would send a connection somewhere that the URL's host, and so a quota, doesn't show. */
    private static final Pattern REDIRECT = Pattern.compile("(?i)(pg)?(host|port)|service");

    private static final Pattern URL_PARAMETER = Pattern.compile("[?&]([^=&]+)=");
    private static final Pattern PASSWORD_IN_URL = Pattern.compile(EndpointSpec.PASSWORD_IN_URL);
    private static final Pattern PASSWORD_KEY = Pattern.compile("(?i).*(password|pwd)[0-9]*");

    private Endpoints() {}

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
}
