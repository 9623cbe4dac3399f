package dev.longshore.tests.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.longshore.core.JobSettings;
import dev.longshore.core.LocalRun;
import dev.longshore.crds.LoadJobSpec;
import dev.longshore.crds.LoadJobStatus;
import dev.longshore.servers.DatabaseServer;
import dev.longshore.servers.Host;
import dev.longshore.sidecar.Secrets;
import dev.longshore.sidecar.Sidecar;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Runs core and a sidecar in this process, as {@code longshore run} does. */
final class InProcessDriver implements Driver, Secrets {
    private static final Duration DEADLINE = Duration.ofMinutes(3);

    private final Servers servers;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    InProcessDriver(Servers servers) {
        this.servers = servers;
    }

    @Override
    public Set<FaultKind> kinds() {
        return FaultKind.anywhereAnd(FaultKind.KILLED_PROCESS);
    }

    @Override
    public String proxyAddress() {
        return Host.LOOPBACK.address();
    }

    @Override
    public RunningJob start(String name, LoadJobSpec spec) {
        return new LocalJob(JobSettings.of("local", name, JobSettings.ownerOf(name), spec));
    }

    @Override
    public Map<String, byte[]> read(String name) {
        DatabaseServer server = name.equals("source") ? servers.source : servers.target;
        return Map.of(
                "username", server.username().getBytes(UTF_8),
                "password", server.password().getBytes(UTF_8));
    }

    @Override
    public String remedy() {
        return "name the Secret source or target";
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    /** What one process holds. */
    private final class Incarnation {
        private final LocalRun run;
        private final Sidecar sidecar = Sidecar.start(InProcessDriver.this);
        private volatile boolean killed;

        Incarnation(JobSettings settings, CompletableFuture<LoadJobStatus> end) {
            run = new LocalRun(settings, InstantSource.system());
            threads.execute(() -> {
                try (sidecar) {
                    while (!run.ended() && !killed) {
                        sidecar.apply(run.heartbeat(sidecar.nextReport()));
                    }
                    if (!killed) {
                        end.complete(run.status());
                    }
                } catch (InterruptedException | RuntimeException e) {
                    end.completeExceptionally(e);
                }
            });
        }

        /** Its connections close, and nothing is cleaned up. */
        void kill() {
            killed = true;
            sidecar.close();
        }
    }

    private final class LocalJob implements RunningJob {
        private final JobSettings settings;
        private volatile CompletableFuture<LoadJobStatus> end = new CompletableFuture<>();
        private volatile Incarnation current;

        LocalJob(JobSettings settings) {
            this.settings = settings;
            current = new Incarnation(settings, end);
        }

        @Override
        public synchronized boolean inflict(FaultKind kind, String client) {
            if (current.run.ended()) {
                return false;
            }
            if (kind == FaultKind.STOPPED_JOB) {
                current.run.interrupt();
                current.sidecar.reportSoon();
            } else {
                current.kill();
                current = new Incarnation(settings, end);
            }
            return true;
        }

        @Override
        public LoadJobStatus awaitEnd() {
            return end.orTimeout(DEADLINE.toSeconds(), TimeUnit.SECONDS)
                    .exceptionally(e -> {
                        throw new AssertionError("The job did not end: " + current.run.status(), e);
                    })
                    .join();
        }

        /** At a terminal, a server that is down when the job starts fails it at once. */
        @Override
        public synchronized boolean resumeAfter(LoadJobStatus last) {
            boolean resumes = last.reason().equals("Stopped")
                    || (last.reason().equals("Unreachable") && last.tables().isEmpty());
            if (resumes) {
                end = new CompletableFuture<>();
                current = new Incarnation(settings, end);
            }
            return resumes;
        }

        @Override
        public List<String> pods() {
            return List.of();
        }

        @Override
        public void close() {
            current.kill();
        }
    }
}
