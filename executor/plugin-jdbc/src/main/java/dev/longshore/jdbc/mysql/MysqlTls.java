package dev.longshore.jdbc.mysql;

import dev.longshore.jdbc.engine.TlsManagers;
import dev.longshore.jdbc.engine.TlsRules;
import dev.longshore.spi.SessionSettings;
import java.security.cert.X509Certificate;
import java.util.Properties;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManager;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.client.tls.HostnameVerifier;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.plugin.TlsSocketPlugin;

/** The sockets of an end with {@code tls}. The driver finds this class as a service. */
public final class MysqlTls implements TlsSocketPlugin {
    private static final String TYPE = "LONGSHORE";

    static void configure(Properties properties, SessionSettings settings) {

        settings.tls().ifPresent(tls -> {
            TlsRules.refuseRivalSettings(settings.endpoint());
            TlsManagers.attach(properties, tls);
            properties.setProperty("sslMode", "verify-full");
            properties.setProperty("tlsSocketType", TYPE);
        });
    }

    @Override
    public String type() {
        return TYPE;
    }

    @Override
    public TrustManager[] getTrustManager(Configuration configuration, ExceptionFactory errors, HostAddress host) {
        return TlsManagers.in(configuration.nonMappedOptions()).trust();
    }

    @Override
    public KeyManager[] getKeyManager(Configuration configuration, ExceptionFactory errors) {
        return TlsManagers.in(configuration.nonMappedOptions()).keys();
    }

    @Override
    public void verify(String host, SSLSession session, long serverThreadId) throws SSLException {
        HostnameVerifier.verify(host, (X509Certificate) session.getPeerCertificates()[0], serverThreadId);
    }
}
