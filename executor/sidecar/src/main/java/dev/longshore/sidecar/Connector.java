package dev.longshore.sidecar;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.longshore.protocol.Endpoint;
import dev.longshore.protocol.Failure;
import dev.longshore.protocol.JobDefinition;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.Credentials;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Plugin;
import dev.longshore.spi.Session;
import dev.longshore.spi.SessionSettings;
import dev.longshore.spi.Source;
import dev.longshore.spi.Target;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BiFunction;

/** Opens sessions: finds the plugin for an endpoint and the login in its Secret. */
final class Connector {
    private final List<Plugin> plugins;
    private final Secrets secrets;
    private final Redactor redactor;

    Connector(List<Plugin> plugins, Secrets secrets, Redactor redactor) {
        this.plugins = List.copyOf(plugins);
        this.secrets = secrets;
        this.redactor = redactor;
    }

    Source openSource(JobDefinition job) {
        return open(job, job.source(), Plugin::openSource);
    }

    Target openTarget(JobDefinition job) {
        return open(job, job.target(), Plugin::openTarget);
    }

    private <S extends Session> S open(
            JobDefinition job, Endpoint endpoint, BiFunction<Plugin, SessionSettings, S> opener) {
        Plugin plugin = plugins.stream()
                .filter(candidate -> candidate.accepts(endpoint.url()))
                .findFirst()
                .orElseThrow(() -> new LoadException(
                        Reason.INVALID_SPEC,
                        "spec.%s.url names a kind of database that no installed plugin supports."
                                .formatted(endpoint.field())));
        Optional<Credentials> credentials = endpoint.login().map(login -> credentials(endpoint, login));
        var settings = new SessionSettings(
                endpoint,
                credentials,
                job.owner(),
                job.connectionName(),
                Duration.ofMillis(job.sessionTimeoutMillis()),
                job.timeouts(),
                job.params());
        try {
            return opener.apply(plugin, settings);
        } catch (LoadException e) {
            throw credentials.map(used -> withLineBreakHint(e, used)).orElse(e);
        }
    }

    /** {@code echo pw | base64} is the commonest way to get a Secret wrong, and the mistake can't be seen. */
    private static LoadException withLineBreakHint(LoadException refusal, Credentials used) {
        Failure failure = refusal.failure();
        boolean inPassword = used.password().endsWith("\n");
        if (failure.reason() != Reason.AUTHENTICATION_FAILED
                || !(inPassword || used.username().endsWith("\n"))) {
            return refusal;
        }
        return new LoadException(
                failure.reason(),
                "%s; the Secret's %s ends in a line break, which counts as part of it."
                        .formatted(failure.message().replaceFirst("\\.$", ""), inPassword ? "password" : "user name"),
                refusal);
    }

    private Credentials credentials(Endpoint endpoint, Endpoint.Login login) {
        String secret = "Secret \"%s\" of spec.%s.secretRef".formatted(login.secret(), endpoint.field());
        Map<String, byte[]> values;
        try {
            values = secrets.read(login.secret());
        } catch (IOException e) {
            throw new LoadException(Reason.MISSING_SECRET, "%s can't be read (%s).".formatted(secret, e), e);
        }
        if (values.isEmpty()) {
            throw new LoadException(
                    Reason.MISSING_SECRET, "%s doesn't exist or is empty; %s.".formatted(secret, secrets.remedy()));
        }
        String password = value(values, login.passwordKey(), "passwordKey", secret);
        redactor.hide(password);
        return new Credentials(value(values, login.usernameKey(), "usernameKey", secret), password);
    }

    private static String value(Map<String, byte[]> values, String key, String field, String secret) {
        byte[] value = values.get(key);
        if (value == null) {
            throw new LoadException(
                    Reason.MISSING_SECRET,
                    "%s has no key \"%s\", only %s; add it, or name another in %s."
                            .formatted(secret, key, String.join(", ", new TreeSet<>(values.keySet())), field));
        }
        return new String(value, UTF_8);
    }
}
