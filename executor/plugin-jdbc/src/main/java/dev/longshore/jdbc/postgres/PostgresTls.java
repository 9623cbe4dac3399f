package dev.longshore.jdbc.postgres;

import dev.longshore.jdbc.engine.TlsManagers;
import dev.longshore.jdbc.engine.TlsRules;
import dev.longshore.spi.SessionSettings;
import java.security.GeneralSecurityException;
import java.util.Properties;
import javax.net.ssl.SSLContext;
import org.postgresql.ssl.WrappedFactory;

/** The sockets of an end with {@code tls}. The driver makes this class by name, and checks the host name itself. */
public final class PostgresTls extends WrappedFactory {
    public PostgresTls(Properties properties) throws GeneralSecurityException {
        TlsManagers managers = TlsManagers.in(properties);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(managers.keys(), managers.trust(), null);
        factory = context.getSocketFactory();
    }

    static void configure(Properties properties, SessionSettings settings) {
        settings.tls().ifPresent(tls -> {
            TlsRules.refuseRivalSettings(settings.endpoint());
            TlsManagers.attach(properties, tls);
            properties.setProperty("sslmode", "verify-full");
            properties.setProperty("sslfactory", PostgresTls.class.getName());
            // Kerberos encryption would take the place of TLS.
            properties.setProperty("gssEncMode", "disable");
        });
    }
}
