package dev.longshore.jdbc.engine;

import static java.util.Objects.requireNonNull;

import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Tls;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/**
 * A {@link Tls} in the form that sockets take. Drivers make their TLS classes by name and pass them only text, so they
 * get a handle, and the key stays out of files and of properties that a driver might print.
 */
public final class TlsManagers {
    private static final String HANDLE = "longshoreTls";
    /** One for each certificate that this process has seen. A driver may ask again later, to cancel a statement. */
    private static final Map<Tls, String> HANDLES = new HashMap<>();

    private static final Map<String, TlsManagers> BY_HANDLE = new ConcurrentHashMap<>();

    private final TrustManager[] trust;
    private final KeyManager[] keys;

    private TlsManagers(Tls tls) {
        try {
            KeyStore authorities = emptyStore();
            for (Certificate authority : tls.authorities()) {
                authorities.setCertificateEntry("authority-" + authorities.size(), authority);
            }
            var trustFactory = TrustManagerFactory.getInstance("PKIX");
            trustFactory.init(authorities);
            trust = trustFactory.getTrustManagers();

            KeyStore own = emptyStore();
            char[] password = HANDLE.toCharArray();
            if (tls.identity().isPresent()) {
                Tls.Identity identity = tls.identity().get();
                own.setKeyEntry(
                        "client", identity.key(), password, identity.chain().toArray(Certificate[]::new));
            }
            var keyFactory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keyFactory.init(own, password);
            keys = keyFactory.getKeyManagers();
        } catch (GeneralSecurityException | IOException e) {
            throw new LoadException(
                    Reason.MISSING_SECRET,
                    "The Secret of tls can't be used (" + e.getMessage()
                            + "); tls.crt must hold the client's certificate and then its issuers, in order.",
                    e);
        }
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }

    /** Lets {@link #in} find these managers in the properties, or in a copy of them. */
    public static synchronized void attach(Properties properties, Tls tls) {
        properties.setProperty(HANDLE, HANDLES.computeIfAbsent(tls, unused -> {
            String handle = UUID.randomUUID().toString();
            BY_HANDLE.put(handle, new TlsManagers(tls));
            return handle;
        }));
    }

    public static TlsManagers in(Properties properties) {
        return requireNonNull(
                BY_HANDLE.get(properties.getProperty(HANDLE, "")), "Only the field tls sets up these sockets");
    }

    public TrustManager[] trust() {
        return trust.clone();
    }

    public KeyManager[] keys() {
        return keys.clone();
    }
}
