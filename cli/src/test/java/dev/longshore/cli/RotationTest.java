package dev.longshore.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.core.JobSettings;
import dev.longshore.core.LocalRun;
import dev.longshore.crds.LoadJobSpec;
import dev.longshore.crds.Phase;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import dev.longshore.sidecar.Secrets;
import dev.longshore.sidecar.Sidecar;
import java.io.ByteArrayInputStream;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class RotationTest {
    @Test
    void theNextConnectionUsesARotatedPassword() throws InterruptedException {
        PostgresDatabase source = Load.withOrders(PostgresServer.shared(15).createDatabase(), 10);
        PostgresDatabase target = PostgresServer.shared(15).createDatabase();
        Load.End account = Load.End.newAccount("rotated_", source);
        source.execute("ALTER ROLE " + account.username() + " SUPERUSER");
        var password = new AtomicReference<>(account.password());
        var secrets = new Secrets() {
            @Override
            public Map<String, byte[]> read(String name) {
                return Map.of(
                        "username",
                        account.username().getBytes(UTF_8),
                        "password",
                        password.get().getBytes(UTF_8));
            }

            @Override
            public String remedy() {
                return "";
            }
        };
        String manifest =
                "{apiVersion: longshore.dev/v1, kind: LoadJob, metadata: {name: guest}, spec: {source: {url: '%s', secretRef: {name: login}}, target: {url: '%s', secretRef: {name: login}}}}"
                        .formatted(source.url(), target.url());
        LoadJobSpec spec = Manifests.read(List.of("-"), new ByteArrayInputStream(manifest.getBytes(UTF_8)))
                .job()
                .bindSpec();
        var run = new LocalRun(
                JobSettings.of("default", "guest", JobSettings.ownerOf(manifest), spec), InstantSource.system());

        try (Sidecar sidecar = Sidecar.start(secrets)) {
            while (run.plan().isEmpty() && !run.ended()) {
                sidecar.apply(run.heartbeat(sidecar.nextReport()));
            }
            password.set("the-new-one");
            source.execute("ALTER ROLE " + account.username() + " PASSWORD 'the-new-one'");
            assertThat(source.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '"
                            + account.username() + "'"))
                    .isNotEmpty();
            while (!run.ended()) {
                sidecar.apply(run.heartbeat(sidecar.nextReport()));
            }
        }

        assertThat(run.status().phase()).as(run.status().message()).isEqualTo(Phase.Succeeded);
        assertThat(target.checksum("orders")).isEqualTo(source.checksum("orders"));
    }
}
