package dev.longshore.tests.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.longshore.servers.Authority;
import dev.longshore.servers.Checkout;
import dev.longshore.servers.Command;
import dev.longshore.servers.FirebirdDatabase;
import dev.longshore.servers.FirebirdServer;
import dev.longshore.servers.Host;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import dev.longshore.tests.cluster.Cluster;
import dev.longshore.tests.cluster.ClusterSuite;
import dev.longshore.tests.cluster.Job;
import dev.longshore.tests.cluster.Namespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Firebird, whose driver isn't bundled, and a PostgreSQL that requires TLS, in pods under the restricted level. */
@ClusterSuite
class DriverTest {
    private static final String IMAGE = "localhost/longshore-test/jaybird:dev";
    private static final Authority AUTHORITY = new Authority();
    private static FirebirdServer firebirdServer;
    private static PostgresServer postgresServer;
    private static Process webServer;
    private static String jarUrl;

    private final FirebirdDatabase firebird = firebirdServer.createDatabase();
    private final PostgresDatabase postgres = postgresServer.createDatabase();

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        assumeTrue(
                Cluster.isLocal(),
                "SKIPPED: drivers in pods, which need the local cluster's node for an image and a web server");
        Host node = Cluster.databaseHost();
        firebirdServer = FirebirdServer.shared(node);
        postgresServer = AUTHORITY.startPostgres(15, node);
        postgresServer.database("postgres").execute("CREATE ROLE guest LOGIN SUPERUSER PASSWORD 'sesame'");

        Path drivers = Files.createDirectory(folder.resolve("drivers"));
        Files.copy(firebirdServer.driverJar(), drivers.resolve("jaybird.jar"));
        loadImageOfOnlyTheJar(folder);
        int port = Host.unusedPort();
        jarUrl = "http://%s:%d/jaybird.jar".formatted(node.address(), port);
        List<String> words = new ArrayList<>(node.launcher());
        words.addAll(List.of("busybox", "httpd", "-f", "-p", node.address() + ":" + port, "-h", drivers.toString()));
        webServer = new ProcessBuilder(words).start();
    }

    @AfterAll
    static void stop() {
        if (webServer != null) {
            webServer.descendants().forEach(ProcessHandle::destroyForcibly);
            webServer.destroyForcibly();
            postgresServer.close();
        }
    }

    private static void loadImageOfOnlyTheJar(Path folder) throws IOException {
        new Command(List.of("tar", "--mode=a+rX", "-cf", "layer.tar", "drivers"))
                .in(folder)
                .output();
        Files.writeString(folder.resolve("config.json"), """
                {"architecture": "%s", "os": "linux", "config": {}, "rootfs": {"type": "layers", "diff_ids": ["sha256:%s"]}}
                """.formatted(
                new Command(List.of("dpkg", "--print-architecture")).output(), sha256(folder.resolve("layer.tar"))));
        Files.writeString(
                folder.resolve("manifest.json"),
                "[{\"Config\": \"config.json\", \"RepoTags\": [\"" + IMAGE + "\"], \"Layers\": [\"layer.tar\"]}]");
        new Command(List.of("tar", "-cf", "image.tar", "manifest.json", "config.json", "layer.tar"))
                .in(folder)
                .output();
        new Command(List.of(
                        Checkout.file("deploy/dev/cluster").toString(),
                        "load",
                        folder.resolve("image.tar").toString()))
                .output();
    }

    @Test
    void aDriverFromAnImageWithoutAShellReachesOnlyThePlugin(Namespace namespace) {
        firebird.execute(
                "CREATE TABLE ships (id INTEGER NOT NULL PRIMARY KEY, name VARCHAR(9))",
                "INSERT INTO ships VALUES (1, 'Bæ')");
        postgres.execute("""
                CREATE TABLE ships (id int PRIMARY KEY, name text);
                CREATE TABLE gate AS SELECT 1;
                CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS $$
                  BEGIN WHILE EXISTS (SELECT FROM gate) LOOP PERFORM pg_sleep(0.1); END LOOP; RETURN NEW; END $$;
                CREATE TRIGGER pause BEFORE INSERT ON ships FOR EACH ROW EXECUTE FUNCTION pause()""");
        namespace.kubectl("create", "configmap", "notes", "--from-literal=note=hello");
        Job job = namespace.submit("from-image", """
                source: {%s}
                target: {%s}
                tables: [{name: SHIPS, as: ships}]
                executor:
                  volumes: [{name: token, configMap: {name: notes}}, {name: files, emptyDir: {sizeLimit: 10Mi}}]
                  volumeMounts: [{name: token, mountPath: /notes}, {name: files, mountPath: /files}]
                """.formatted(
                        firebird(namespace, "image: '" + IMAGE + "', path: /drivers"), postgres(namespace)));

        job.awaitStatus(
                "is publishing",
                unused -> !postgres.query(
                                "SELECT 1 FROM pg_stat_activity JOIN pg_stat_ssl USING (pid) WHERE wait_event = 'PgSleep' AND client_dn = '/CN=guest'")
                        .isEmpty());
        String pod = job.livePods().get(0).at("/metadata/name").asText();
        assertThat(find(namespace, pod, "plugin")).contains("jaybird.jar", "tls.key", "/notes/note");
        assertThat(find(namespace, pod, "executor")).isEmpty();
        postgres.execute("DELETE FROM gate");
        job.awaitComplete();
        assertThat(postgres.query("SELECT * FROM ships")).containsExactly("1|Bæ");
    }

    private static String find(Namespace namespace, String pod, String container) {
        return namespace.kubectl(
                "exec",
                pod,
                "--container=" + container,
                "--",
                "find",
                "/",
                "(",
                "-path",
                "/proc",
                "-o",
                "-path",
                "/sys",
                ")",
                "-prune",
                "-o",
                "(",
                "-name",
                "*jaybird*",
                "-o",
                "-name",
                "tls.key",
                "-o",
                "-name",
                "note",
                ")",
                "-print");
    }

    @Test
    void aDriverFromAUrlLoadsOnlyWithItsDigest(Namespace namespace) {
        postgres.execute("CREATE TABLE ships AS SELECT n AS id, 'Bæ' AS name FROM generate_series(1, 1000) n");
        String spec = "source: {%s}\ntarget: {%s}\nmapping: {nameCase: Upper}";
        String source = postgres(namespace);
        Job wrong = namespace.submit(
                "wrong-digest",
                spec.formatted(
                        source, firebird(namespace, "url: '%s', sha256: '%s'".formatted(jarUrl, "a".repeat(64)))));
        Job missing = namespace.submit(
                "wrong-path",
                spec.formatted(source, firebird(namespace, "image: '" + IMAGE + "', path: /jaybird.jar")));
        Job right = namespace.submit(
                "from-url",
                spec.formatted(
                        source,
                        firebird(
                                namespace,
                                "url: '%s', sha256: '%s'".formatted(jarUrl, sha256(firebirdServer.driverJar())))));

        assertThat(wrong.awaitFailed().path("message").asText()).contains("target.driver.sha256 isn't the digest");
        assertThat(missing.awaitFailed().path("message").asText()).contains("/jaybird.jar", "check driver.path");
        right.awaitComplete();
        assertThat(firebird.query("SELECT COUNT(*), SUM(id), MAX(name) FROM ships"))
                .containsExactly("1000|500500|Bæ");
        assertThat(firebird.tables()).containsExactly("SHIPS");
    }

    private String firebird(Namespace namespace, String driver) {
        return namespace.endpoint(firebird.url(), firebird.username(), firebird.password()) + ", driver: {" + driver
                + "}";
    }

    private String postgres(Namespace namespace) {
        Authority.Issued client = AUTHORITY.issue("guest", postgresServer.host(), Authority.KeyForm.EC_SEC1);
        namespace.kubectl(
                "create",
                "secret",
                "generic",
                "certificates",
                "--from-file=ca.crt=" + AUTHORITY.certificate(),
                "--from-file=tls.crt=" + client.certificate(),
                "--from-file=tls.key=" + client.key());
        return namespace.endpoint(postgres.url(), "guest", "sesame") + ", tls: {secretRef: {name: certificates}}";
    }

    private static String sha256(Path file) {
        return new Command(List.of("sha256sum", file.toString())).output().substring(0, 64);
    }
}
