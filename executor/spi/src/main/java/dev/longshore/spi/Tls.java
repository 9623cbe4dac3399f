package dev.longshore.spi;

import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;

/**
 * What a connection must trust, and show, to be made at all.
 *
 * @param authorities the only certificates that the server's may lead to
 */
public record Tls(List<X509Certificate> authorities, Optional<Identity> identity) {
    public Tls {
        authorities = List.copyOf(authorities);
    }

    /** @param chain the client's own certificate first */
    public record Identity(List<X509Certificate> chain, PrivateKey key) {
        public Identity {
            chain = List.copyOf(chain);
        }

        @Override
        public String toString() {
            return chain.get(0).getSubjectX500Principal().getName();
        }
    }
}
