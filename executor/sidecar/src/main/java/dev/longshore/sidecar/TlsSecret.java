package dev.longshore.sidecar;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.longshore.spi.Tls;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the PEM files of a TLS Secret, in memory. */
final class TlsSecret {
    private static final String AUTHORITIES = "ca.crt";
    private static final String CHAIN = "tls.crt";
    private static final String KEY = "tls.key";
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN ([A-Z0-9 ]++)-----([A-Za-z0-9+/=\\s]*+)-----END ");
    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;

    private final SecretValues secret;

    TlsSecret(SecretValues secret) {
        this.secret = secret;
    }

    Tls read() {
        List<X509Certificate> authorities = certificates(AUTHORITIES);
        if (!secret.has(CHAIN) && !secret.has(KEY)) {
            return new Tls(authorities, Optional.empty());
        }
        List<X509Certificate> chain = certificates(CHAIN);
        return new Tls(
                authorities,
                Optional.of(new Tls.Identity(chain, privateKey(chain.get(0).getPublicKey()))));
    }

    private List<X509Certificate> certificates(String key) {
        List<X509Certificate> found = new ArrayList<>();
        try {
            for (MatchResult block : blocks(key, "CERTIFICATE")) {
                found.add((X509Certificate) CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(content(block))));
            }
        } catch (CertificateException | IllegalArgumentException e) {
            throw secret.refusal("has a damaged certificate in " + key + "; copy the file in again");
        }
        if (found.isEmpty()) {
            throw secret.refusal(
                    "has no certificate in " + key + "; it must be PEM, which begins -----BEGIN CERTIFICATE-----");
        }
        return found;
    }

    private PrivateKey privateKey(PublicKey certified) {
        MatchResult block = blocks(KEY, "(RSA |EC )?PRIVATE KEY").stream()
                .findFirst()
                .orElseThrow(() -> secret.refusal("has no usable key in " + KEY
                        + "; it must be PEM (PKCS#8, PKCS#1 or EC) without a passphrase"));
        String mismatch = "has a " + KEY + " that isn't the key of the first certificate in " + CHAIN
                + "; put in a matching pair";
        try {
            byte[] encoded = block.group(1).equals("PRIVATE KEY") ? content(block) : asPkcs8(content(block), certified);
            PrivateKey key =
                    KeyFactory.getInstance(certified.getAlgorithm()).generatePrivate(new PKCS8EncodedKeySpec(encoded));
            if (!pair(key, certified)) {
                throw secret.refusal(mismatch);
            }
            return key;
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw secret.refusal(mismatch);
        }
    }

    private static boolean pair(PrivateKey key, PublicKey certified) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (certified.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> certified.getAlgorithm();
                });
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(certified);
        return signature.verify(signed);
    }

    /** The JDK reads only PKCS#8, which is the older forms behind a version and the algorithm that a public key begins with. */
    private static byte[] asPkcs8(byte[] key, PublicKey certified) {
        byte[] info = certified.getEncoded();
        int start = info[1] >= 0 ? 2 : 2 + (info[1] & 0x7f);
        byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + info[start + 1]);
        return der(SEQUENCE, new byte[] {2, 1, 0}, algorithm, der(OCTET_STRING, key));
    }

    private static byte[] der(int tag, byte[]... parts) {
        int length = Stream.of(parts).mapToInt(part -> part.length).sum();
        var out = new ByteArrayOutputStream();
        out.write(tag);
        if (length > 0xff) {
            out.write(0x82);
            out.write(length >> 8);
        } else if (length > 0x7f) {
            out.write(0x81);
        }
        out.write(length);
        Stream.of(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }

    private List<MatchResult> blocks(String key, String label) {
        byte[] file = secret.bytes(key, "it needs %s, and takes %s with %s".formatted(AUTHORITIES, CHAIN, KEY));
        return BLOCK.matcher(new String(file, ISO_8859_1))
                .results()
                .filter(block -> block.group(1).matches(label))
                .toList();
    }

    private static byte[] content(MatchResult block) {
        return Base64.getMimeDecoder().decode(block.group(2));
    }
}
