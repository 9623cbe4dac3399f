package dev.longshore.tests.scale;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.agent.AgentMain;
import dev.longshore.servers.Checkout;
import dev.longshore.servers.Command;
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
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/**
 * Times jobs from {@code kubectl apply} to Complete, and against {@code longshore run}. Run {@code ./longshore} once
 * beforehand, or it builds itself in the middle of this.
 */
@ClusterSuite
class ClusterBenchmark {
    private static final int SMALL_ROWS = 1000;
    private static final int PGBENCH_SCALE = 30;
    private static final long ACCOUNTS = PGBENCH_SCALE * 100_000L;

    private final PostgresServer server = Cluster.postgres(18);

    @Test
    void smallJob(Namespace namespace) {
        PostgresDatabase source = server.createDatabase();
        source.execute(
                "CREATE TABLE small (id int PRIMARY KEY, note text)",
                "INSERT INTO small SELECT n, md5(n::text) FROM generate_series(1, " + SMALL_ROWS + ") AS n",
                "ANALYZE small");
        namespace.apply(secret());
        List<Double> seconds = new ArrayList<>();
        for (int round = 0; round < 5; round++) {
            PostgresDatabase target = server.createDatabase();
            seconds.add(inCluster(new Job(namespace, "small-" + round), spec(source, target, "small")));
            assertThat(target.checksum("small")).isEqualTo(source.checksum("small"));
        }
        print(SMALL_ROWS + " rows, from apply to Complete", seconds, "s");
    }

    @Test
    void largeJob(Namespace namespace) {
        PostgresDatabase source = server.createDatabase();
        source.pgbench("--initialize", "--scale=" + PGBENCH_SCALE, "--init-steps=dtGvp");
        namespace.apply(secret());
        // Not timed: it brings the command's files into memory, as the node has its images.
        locally(spec(source, server.createDatabase(), "pgbench_branches"));
        List<Double> cluster = new ArrayList<>();
        List<Double> local = new ArrayList<>();
        List<Double> more = new ArrayList<>();
        List<Double> mebibytes = new ArrayList<>();
        for (int round = 0; round < 2; round++) {
            PostgresDatabase target = server.createDatabase();
            String spec = spec(source, target, "pgbench_accounts");
            target.execute("CHECKPOINT");
            try (var memory = new ExecutorMemory()) {
                cluster.add(inCluster(new Job(namespace, "large-" + round), spec));
                if (memory.peakKibibytes.get() > 0) {
                    mebibytes.add(memory.peakKibibytes.get() / 1024.0);
                }
            }
            checkAndDropAccounts(target);

            target = server.createDatabase();
            target.execute("CHECKPOINT");
            local.add(locally(spec(source, target, "pgbench_accounts")));
            checkAndDropAccounts(target);
            more.add(cluster.get(round) - local.get(round));
        }
        print(ACCOUNTS + " rows, from apply to Complete", cluster, "s");
        print(ACCOUNTS + " rows, longshore run", local, "s");
        print("The cluster takes longer by", more, "s");
        print("Peak resident memory of the executor container's JVM", mebibytes, "MiB");
    }

    private static void checkAndDropAccounts(PostgresDatabase target) {
        assertThat(target.queryLong("SELECT count(*) FROM pgbench_accounts")).isEqualTo(ACCOUNTS);
        // Or autovacuum would work on it during the next round.
        target.execute("DROP TABLE pgbench_accounts");
    }

    private String secret() {
        return """
                apiVersion: v1
                kind: Secret
                metadata: {name: login}
                stringData: {username: "%s", password: "%s"}
                """.formatted(server.username(), server.password());
    }

    /** A table above 64 MiB gets two connections. */
    private static String spec(PostgresDatabase source, PostgresDatabase target, String table) {
        return """
                source: {url: "%s", secretRef: {name: login}, maxConnections: 2}
                target: {url: "%s", secretRef: {name: login}}
                split: {bytesPerConnection: 64Mi}
                tables: [{name: %s}]
                """.formatted(source.url(), target.url(), table);
    }

    private static double inCluster(Job job, String spec) {
        double seconds = time(() -> {
            job.namespace().submit(job.name(), spec);
            job.namespace().kubectl("wait", "--for=condition=Complete", "--timeout=60s", "loadjob/" + job.name());
        });
        job.awaitNoLivePods();
        return seconds;
    }

    private double locally(String spec) {
        Command run = new Command(List.of(Checkout.file("longshore").toString(), "run", "-f", "-"))
                .input(secret() + "---\n" + Job.manifest("local", spec));
        return time(run::output);
    }

    private static double time(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    private static void print(String what, List<Double> figures, String unit) {
        if (figures.isEmpty()) {
            System.out.println(what + ": not measured");
            return;
        }
        List<Double> sorted = figures.stream().sorted().toList();
        int count = sorted.size();
        System.out.printf(
                Locale.ROOT,
                "%s: %.1f %s (median of %d, from %.1f to %.1f)%n",
                what,
                (sorted.get((count - 1) / 2) + sorted.get(count / 2)) / 2,
                unit,
                count,
                sorted.get(0),
                sorted.get(count - 1));
    }

    /** Samples VmHWM of the executors' JVMs. It sees them only where the node shares this machine's kernel. */
    private static final class ExecutorMemory implements AutoCloseable {
        final AtomicLong peakKibibytes = new AtomicLong();
        private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

        ExecutorMemory() {
            var unused = timer.scheduleWithFixedDelay(
                    () -> ProcessHandle.allProcesses().forEach(this::sample), 0, 500, TimeUnit.MILLISECONDS);
        }

        private void sample(ProcessHandle process) {
            Path folder = Path.of("/proc", String.valueOf(process.pid()));
            try {
                if (Files.readString(folder.resolve("cmdline"), ISO_8859_1)
                        .contains("\0" + AgentMain.class.getName() + "\0")) {
                    Files.readAllLines(folder.resolve("status"), ISO_8859_1).stream()
                            .filter(line -> line.startsWith("VmHWM:"))
                            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                            .forEach(peak -> peakKibibytes.accumulateAndGet(peak, Math::max));
                }
            } catch (IOException e) {
                // The process has ended since it was listed.
            }
        }

        @Override
        public void close() {
            timer.shutdownNow();
        }
    }
}
