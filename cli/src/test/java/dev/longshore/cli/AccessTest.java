package dev.longshore.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.servers.Authority;
import dev.longshore.servers.Authority.KeyForm;
import dev.longshore.servers.Host;
import dev.longshore.servers.MysqlServer;
import dev.longshore.servers.PostgresServer;
import dev.longshore.servers.ServerDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code tls} and {@code secretProperties}, on real servers that require TLS and a client certificate. */
class AccessTest {
    private static final String PASSWORD = "open. sesame";
    private static final Authority AUTHORITY = new Authority();
    private static final Authority STRANGER = new Authority();
    private static final Map<String, ServerDatabase> DATABASES = new HashMap<>();
    private static final Map<String, String> LOGIN = Map.of("username", "guest", "password", PASSWORD);
    private static final Map<String, String> TRUSTED = tls(AUTHORITY, AUTHORITY, KeyForm.EC_SEC1);
    private static final String WITH_TLS = "tls: {secretRef: {name: certificates}}";

    static Stream<String> kinds() {
        return Stream.of("postgresql", "mariadb", "mysql");
    }

    private static ServerDatabase database(String kind) {
        return DATABASES.computeIfAbsent(kind, unused -> {
            ServerDatabase database;
            if (kind.equals("postgresql")) {
                database = AUTHORITY.startPostgres(15, Host.LOOPBACK).createDatabase();
                database.execute(
                        "CREATE ROLE guest LOGIN SUPERUSER PASSWORD '" + PASSWORD + "'",
                        "CREATE ROLE certified LOGIN SUPERUSER");
            } else {
                database = AUTHORITY
                        .startMysql(MysqlServer.Flavor.valueOf(kind.toUpperCase(Locale.ROOT)))
                        .createDatabase();
                database.execute(
                        "CREATE USER guest IDENTIFIED BY '" + PASSWORD + "' REQUIRE X509", "GRANT ALL ON *.* TO guest");
            }
            database.execute("CREATE TABLE orders (id int PRIMARY KEY)", "INSERT INTO orders VALUES (1), (2)");
            return database;
        });
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void bothEndsLoadWithTheRightCertificates(String kind) {
        ServerDatabase database = database(kind);
        String end = "url: '%s', secretRef: {name: login}, %s".formatted(database.url(), WITH_TLS);
        Invocation run = Invocation.of(
                manifest(
                        LOGIN,
                        TRUSTED,
                        "source: {%s}, target: {%s}, tables: [{name: orders, as: copied}]".formatted(end, end)),
                "run",
                "-f",
                "-");
        assertThat(run.status()).as(run.err()).isZero();
        assertThat(database.query("SELECT id FROM copied ORDER BY id")).containsExactly("1", "2");
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void aWrongAuthorityHostNameOrClientIsRefusedAtOnce(String kind) {
        String url = database(kind).url();
        assertThat(plan(url, WITH_TLS, LOGIN, tls(STRANGER, AUTHORITY, KeyForm.EC_SEC1))
                        .error(1))
                .contains("source's certificate isn't trusted", "ca.crt");
        assertThat(plan(url.replace("127.0.0.1", "localhost"), WITH_TLS, LOGIN, TRUSTED)
                        .error(1))
                .contains("certificate isn't for the host in source.url");
        assertThat(plan(url, WITH_TLS, LOGIN, Map.of("ca.crt", TRUSTED.get("ca.crt")))
                        .error(1))
                .contains("refused the login", "tls.crt");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql | sslmode                       | require
            postgresql | sslfactory                    | org.postgresql.ssl.NonValidatingFactory
            postgresql | longshoreTls                  | other
            postgresql | gssEncMode                    | prefer
            mariadb    | SSLMODE                       | trust
            mariadb    | useSsl                        | false
            mariadb    | trustServerCertificate        | true
            mariadb    | disableSslHostnameVerification | true
            """)
    void noOtherSettingWeakensIt(String kind, String key, String value) {
        String url = database(kind).url();
        Map<String, String> login = Map.of("username", "guest", "password", PASSWORD, "setting", value);
        for (Invocation run : List.of(
                plan(url + "?" + key + "=" + value, WITH_TLS, login, TRUSTED),
                plan(url, WITH_TLS + ", properties: {%s: '%s'}".formatted(key, value), login, TRUSTED),
                plan(url, WITH_TLS + ", secretProperties: {%s: setting}".formatted(key), login, TRUSTED))) {
            assertThat(run.error(2)).contains("sets " + key + " as well as tls");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aKeyInAnyPemFormLogsInWithoutAPassword(KeyForm form) {
        Map<String, String> files = new HashMap<>(tls(AUTHORITY, AUTHORITY, form));
        files.replaceAll((name, text) -> "\uFEFF# saved on Windows\r\n" + text.replace("\n", "\r\n"));
        files.put("ca.crt", read(STRANGER.certificate()) + files.get("ca.crt"));
        Invocation run = plan(
                database("postgresql").url() + "?sslmode=verify-full",
                WITH_TLS,
                Map.of("username", "certified"),
                files);
        assertThat(run.status()).as(run.err()).isZero();
    }

    @Test
    void aSecretThatCannotServeIsNamedWithItsKey() {
        String url = database("postgresql").url();
        Map<String, String> files = new HashMap<>(TRUSTED);
        files.put("tls.key", tls(AUTHORITY, AUTHORITY, KeyForm.EC_SEC1).get("tls.key"));
        assertThat(plan(url, WITH_TLS, LOGIN, files).error(1))
                .contains("\"certificates\" of spec.source.tls.secretRef", "isn't the key of");
        files.put("tls.key", TRUSTED.get("tls.key").replace("EC PRIVATE", "ENCRYPTED PRIVATE"));
        assertThat(plan(url, WITH_TLS, LOGIN, files).error(1)).contains("without a passphrase");
        files.remove("tls.key");
        assertThat(plan(url, WITH_TLS, LOGIN, files).error(1)).contains("no key \"tls.key\"");
        assertThat(plan(url, WITH_TLS, LOGIN, Map.of("ca.crt", "none")).error(1))
                .contains("no certificate in ca.crt");
    }

    @Test
    void whatCannotUseTlsOrADriverRefusesIt() {
        assertThat(plan(PostgresServer.shared(15).database("postgres").url(), WITH_TLS, LOGIN, TRUSTED)
                        .error(1))
                .contains("doesn't offer TLS");
        assertThat(plan("jdbc:h2:mem:a", WITH_TLS, LOGIN, TRUSTED).error(2))
                .contains("spec.source.tls works only with");
        String driver = "driver: {path: '%s'}"
                .formatted(org.h2.Driver.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .getPath());
        assertThat(plan(database("postgresql").url(), driver, LOGIN, TRUSTED).error(2))
                .contains("remove spec.source.driver");
    }

    @Test
    void aSecretPropertyReachesTheDriverAndNoMessage() {
        String url = database("postgresql").url();
        Invocation run = plan(
                url,
                WITH_TLS + ", secretProperties: {user: name, password: word}",
                Map.of("name", "guest", "word", PASSWORD),
                TRUSTED);
        assertThat(run.status()).as(run.err()).isZero();
        // The driver repeats a value that it can't read.
        run = plan(
                url,
                WITH_TLS + ", secretProperties: {targetServerType: word}",
                Map.of("word", "never. to  be shown"),
                TRUSTED);
        assertThat(run.err() + run.out()).contains("targetServerType", "***").doesNotContain("shown");
        assertThat(plan(url, "secretProperties: {token: missing}", LOGIN, TRUSTED)
                        .error(1))
                .contains("no key \"missing\"", "secretProperties.token");
    }

    private static Invocation plan(
            String url, String fields, Map<String, String> login, Map<String, String> certificates) {
        return Invocation.of(
                manifest(
                        login,
                        certificates,
                        "source: {url: '%s', secretRef: {name: login}, %s}, target: {url: 'jdbc:h2:mem:'}, tables: [{name: orders}]"
                                .formatted(url, fields)),
                "plan",
                "-f",
                "-");
    }

    private static String manifest(Map<String, String> login, Map<String, String> certificates, String spec) {
        return secret("login", login) + secret("certificates", certificates)
                + "{apiVersion: longshore.dev/v1, kind: LoadJob, metadata: {name: guest}, spec: {backoffLimit: 0, "
                + spec + "}}";
    }

    private static String secret(String name, Map<String, String> values) {
        return values.entrySet().stream()
                .map(entry -> entry.getKey() + ": '"
                        + Base64.getEncoder().encodeToString(entry.getValue().getBytes(UTF_8)) + "'")
                .collect(Collectors.joining(
                        ", ", "{apiVersion: v1, kind: Secret, metadata: {name: " + name + "}, data: {", "}}\n---\n"));
    }

    private static Map<String, String> tls(Authority trusted, Authority issuer, KeyForm form) {
        Authority.Issued client = issuer.issue("certified", "127.0.0.1", form);
        return Map.of(
                "ca.crt",
                read(trusted.certificate()),
                "tls.crt",
                read(client.certificate()),
                "tls.key",
                read(client.key()));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
