package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Endpoint;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.SessionSettings;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/** What {@code tls} means for any driver: no other setting has a say in it, and a failed check ends the job. */
public final class TlsRules {
    private static final Pattern ABOUT_TLS =
            Pattern.compile("(?is).*(ssl|tls|trust|keystore|gssenc|socket$|pipe$|redirect).*");
    private static final Pattern HARMLESS = Pattern.compile(
            "(?i)sslmode=verify[-_]full|(use)?ssl=true|(sslNegotiation|sslResponseTimeout|enabledSsl(Protocol|Cipher)Suites)=.*");
    private static final Pattern WRONG_HOST =
            Pattern.compile("could not be verified by hostnameverifier|hostname verification failed");
    private static final Pattern NOT_OFFERED =
            Pattern.compile("server does not support SSL|ssl not enabled in the server");
    private static final Pattern CLIENT_REFUSED = Pattern.compile("alert: .*(certificate|unknown_ca)");

    private TlsRules() {}

    /** A URL's settings win over ours, so they can't simply be overridden. */
    public static void refuseRivalSettings(Endpoint end) {
        Stream.concat(
                        Stream.of(end.url().split("[?&(]")).skip(1),
                        end.properties().entrySet().stream().map(entry -> entry.getKey() + "=" + entry.getValue()))
                .filter(setting -> !HARMLESS.matcher(setting).matches())
                .map(setting -> setting.split("=", 2)[0].strip())
                .filter(key -> ABOUT_TLS.matcher(key).matches())
                .findFirst()
                .ifPresent(key -> {
                    throw new LoadException(
                            Reason.INVALID_SPEC,
                            "spec.%s sets %s as well as tls, which always encrypts and checks the server's certificate and name; remove %s."
                                    .formatted(end.field(), key, key));
                });
    }

    /** The failure to report if the error, met while connecting, is one of TLS that trying again wouldn't mend. */
    static Optional<LoadException> refusal(SessionSettings settings, SQLException error) {
        if (settings.tls().isEmpty()) {
            return Optional.empty();
        }
        String end = settings.endpoint().field();
        List<Throwable> causes = Stream.iterate((Throwable) error, Objects::nonNull, Throwable::getCause)
                .toList();
        String words =
                causes.stream().map(cause -> String.valueOf(cause.getMessage())).collect(Collectors.joining(" "));
        String complaint;
        if (WRONG_HOST.matcher(words).find()) {
            complaint = "'s certificate isn't for the host in " + end + ".url; connect by a name that it lists";
        } else if (NOT_OFFERED.matcher(words).find()) {
            complaint = " doesn't offer TLS, which " + end + ".tls requires; turn it on there";
        } else if (causes.stream().anyMatch(CertificateException.class::isInstance)) {
            complaint = "'s certificate isn't trusted ("
                    + String.valueOf(causes.get(causes.size() - 1).getMessage()).replaceFirst("\\.$", "")
                    + "); ca.crt in the Secret of " + end + ".tls must hold its issuer";
        } else if (causes.stream().anyMatch(SSLException.class::isInstance)
                && CLIENT_REFUSED.matcher(words).find()) {
            complaint = " wants a client certificate that it trusts; check tls.crt and tls.key in the Secret of " + end
                    + ".tls";
        } else {
            return Optional.empty();
        }
        return Optional.of(new LoadException(Reason.AUTHENTICATION_FAILED, "The " + end + complaint + ".", error));
    }
}
