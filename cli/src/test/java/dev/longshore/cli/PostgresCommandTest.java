package dev.longshore.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.longshore.servers.Host;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class PostgresCommandTest {
    private final PostgresServer server = PostgresServer.shared(15);
    private final PostgresDatabase source = server.createDatabase();
    private final PostgresDatabase target = server.createDatabase();

    @BeforeEach
    void fillSource() {
        source.execute(
                "create table orders (id int primary key, note text)",
                "insert into orders select n, md5(n::text) from generate_series(1, 20000) n",
                "analyze");
    }

    private String manifest(String moreSpec) {
        return """
                apiVersion: v1
                kind: Secret
                metadata: {name: login}
                stringData: {username: "%s", password: "%s"}
                ---
                apiVersion: longshore.dev/v1
                kind: LoadJob
                metadata: {name: shop}
                spec:
                  source: {url: "%s", secretRef: {name: login}}
                  target: {url: "%s", secretRef: {name: login}}
                  %s
                """.formatted(server.username(), server.password(), source.url(), target.url(), moreSpec);
    }

    /** The sentence, which the status has too. */
    private String refusal(String manifest, String reason) throws IOException {
        Invocation run = Invocation.of(manifest, "run", "-f", "-", "-o", "json");
        String sentence = run.error(1);
        assertThat(sentence)
                .hasLineCount(1)
                .isEqualTo(run.json().at("/status/message").asText());
        assertThat(run.json().at("/status/reason").asText()).isEqualTo(reason);
        assertThat(run.out() + run.err()).doesNotContain(server.password());
        assertThat(target.tables()).isEmpty();
        return sentence;
    }

    @Test
    void copiesATableOverSeveralConnections() throws IOException {
        String manifest = manifest("split: {bytesPerConnection: 512Ki, minSize: 64Ki}");
        Invocation run = Invocation.of(manifest, "run", "-f", "-", "-o", "json");

        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.json().at("/status/tables/0/connections").asInt()).isEqualTo(3);
        assertThat(run.json().at("/status/progress/rows").asInt()).isEqualTo(20000);
        assertThat(target.checksum("orders")).isEqualTo(source.checksum("orders"));
        assertThat(target.tables()).isEqualTo(source.tables());
    }

    @ParameterizedTest
    @CsvSource({"5.5, 6, needs 6 connections", "11, 10, held to 10 by maxConnections"})
    void planGivesAConnectionForEachShareUpToTheCap(double shares, int connections, String reason) throws IOException {
        JsonNode sized =
                Invocation.of(manifest(""), "plan", "-f", "-", "-o", "json").json();
        long bytesPerConnection =
                (long) (sized.at("/status/tables/0/estimatedBytes").asLong() / shares);
        String manifest = manifest("split: {bytesPerConnection: %d, minSize: 16Ki}".formatted(bytesPerConnection));

        JsonNode table =
                Invocation.of(manifest, "plan", "-f", "-", "-o", "json").json().at("/status/tables/0");

        assertThat(table.get("connections").asInt()).isEqualTo(connections);
        assertThat(table.get("why").asText()).contains(reason);
        assertThat(Invocation.of(manifest, "plan", "-f", "-").out())
                .contains(table.get("why").asText(), table.at("/statements/0").asText());
        assertThat(target.tables()).isEmpty();
    }

    @Test
    void wrongPasswordIsNamed() throws IOException {
        assertThat(refusal(manifest("").replace(server.password(), "not-this-one"), "AuthenticationFailed"))
                .contains("password")
                .doesNotContain("not-this-one");
        assertThat(refusal(manifest("").replace(server.password(), server.password() + "\\n"), "AuthenticationFailed"))
                .contains("ends in a line break");
    }

    @Test
    void unreachableHostIsNamed() throws IOException {
        String address = "127.0.0.1:" + Host.unusedPort();
        String manifest = manifest("backoffLimit: 1").replace(source.url(), "jdbc:postgresql://" + address + "/shop");
        assertThat(refusal(manifest, "Unreachable")).contains(address);
    }

    @Test
    void missingTableIsNamed() throws IOException {
        assertThat(refusal(manifest("tables: [{name: orders}, {name: ordres}]"), "TableNotFound"))
                .contains("\"ordres\"");
    }

    @Test
    void missingSecretIsNamed() throws IOException {
        assertThat(refusal(manifest("").replace("metadata: {name: login}", "metadata: {name: other}"), "MissingSecret"))
                .contains("Secret \"login\"");
    }

    @Test
    void sigtermDropsTheStagingAndTheNextRunFinishes(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("job.yaml"), manifest("tables: [{name: held}]"));

        assertThat(signalWhileHeld(file, Process::destroy)).isEqualTo(1);

        assertThat(folder.resolve("errors")).content().contains("error: Interrupted; run the same manifest again");
        assertThat(target.tables()).isEmpty();
        assertThat(Invocation.of("", "run", "-f", file.toString()).status()).isZero();
        assertThat(target.checksum("held")).isEqualTo(source.checksum("held"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theRunAfterAKillDoublesNothingAndSweepsWhatWasLeft(boolean forcibly, @TempDir Path folder) throws Exception {
        // One table at a time, the larger first: log is published, and held is open, when the signal comes.
        source.execute("create table log as select n, repeat('x', 200) note from generate_series(1, 40000) n");
        Path file = Files.writeString(
                folder.resolve("job.yaml"),
                manifest("tables: [{name: log, mode: Append}, {name: held, mode: Append}]\n"
                        + "  maxConcurrency: 1\n  split: {minSize: 64Ki, maxSize: 256Ki}"));

        signalWhileHeld(file, forcibly ? Process::destroyForcibly : Process::destroy);

        assertThat(target.tables())
                .contains("log")
                .doesNotContain("held")
                .anyMatch(name -> name.startsWith("_longshore"));
        assertThat(Invocation.of("", "run", "-f", file.toString()).status()).isZero();
        assertThat(target.tables()).containsExactlyInAnyOrder("held", "log");
        assertThat(target.checksum("log")).isEqualTo(source.checksum("log"));
        assertThat(target.checksum("held")).isEqualTo(source.checksum("held"));
    }

    /** Runs the command in a process of its own, signals it while it copies the view held, and returns its status. */
    private int signalWhileHeld(Path manifest, Consumer<Process> signal) throws Exception {
        // The view can be counted at once, but copying it waits for a lock that this test holds.
        source.execute("""
                create function gate() returns int language plpgsql as $$ begin
                  if current_query() ilike '%copy%' then perform pg_advisory_lock_shared(7); end if;
                  return 1;
                end $$""", "create view held as select *, gate() from orders");
        try (Connection holder = source.connect();
                Statement statement = holder.createStatement()) {
            statement.execute("select pg_advisory_lock(7)");
            Process process = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-cp",
                            System.getProperty("java.class.path"),
                            LongshoreMain.class.getName(),
                            "run",
                            "-f",
                            manifest.toString())
                    .redirectError(manifest.resolveSibling("errors").toFile())
                    .start();
            try {
                await().atMost(Duration.ofSeconds(60))
                        .until(() -> source.queryLong(
                                        "select count(*) from pg_locks where locktype = 'advisory' and objid = 7 and not granted")
                                == 1);
                assertThat(target.tables()).isNotEmpty();
                signal.accept(process);
                return process.waitFor();
            } finally {
                process.destroyForcibly();
            }
        }
    }
}
