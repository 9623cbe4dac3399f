package dev.longshore.tests.quota;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.longshore.servers.PostgresDatabase;
import dev.longshore.tests.cluster.Cluster;
import dev.longshore.tests.cluster.ClusterSuite;
import dev.longshore.tests.cluster.Faults;
import dev.longshore.tests.cluster.Job;
import dev.longshore.tests.cluster.Namespace;
import dev.longshore.tests.cluster.Quota;
import dev.longshore.tests.cluster.StatusLog;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Running jobs follow a quota's limits, and make room for each other, at split boundaries. */
@ClusterSuite
class SharingTest {
    /** Of 1 MiB, at the 128 KiB/s that each reader gets in these tests. */
    private static final Duration SPLIT_TIME = Duration.ofSeconds(8);

    private static final Shop SHOP = new Shop().withTable("large", 60_000).withTable("small", 10);

    private final PostgresDatabase target = Cluster.postgres(18).createDatabase();

    @AfterAll
    static void stopServer() {
        SHOP.close();
    }

    @Test
    void aLoweredQuotaIsObeyedWithinOneSplitAndLosesNoWork(Namespace namespace) {
        try (var quota = Quota.on(SHOP.server, "maxConnections: 8, maxBytesPerSecond: 1Mi")) {
            List<Job> jobs = twoLargeJobs(namespace, "");
            awaitReaders(8);
            List<String> staging = tableIds();

            quota.patch("maxConnections: 2");
            assertWithinOneSplit("a quota lowered from 8 to 2 was obeyed", () -> SHOP.connections() <= 2);

            quota.patch("maxBytesPerSecond: null");
            jobs.forEach(this::assertCompletesWithoutRetry);
            // A new table is its staging renamed, and a new epoch would have had new staging.
            assertThat(tableIds()).hasSize(2).isEqualTo(staging);
        }
    }

    @Test
    void theRateHoldsAcrossPods(Namespace namespace) throws InterruptedException {
        try (var quota = Quota.on(SHOP.server, "maxConnections: 4, maxBytesPerSecond: 1Mi")) {
            List<Job> jobs = twoLargeJobs(namespace, "executor: {connections: 1}");
            awaitReaders(4);
            assertThat(jobs).allSatisfy(job -> assertThat(job.livePods()).hasSizeGreaterThanOrEqualTo(2));

            Arrived first = arrived();
            Thread.sleep(15_000);
            Arrived last = arrived();
            double rate = (last.rows() - first.rows()) * Shop.ROW_BYTES / (last.seconds() - first.seconds());
            System.out.printf("4 pods moved %.1f%% of maxBytesPerSecond%n", 100 * rate / (1 << 20));
            assertThat(rate).isCloseTo(1 << 20, withinPercentage(10));

            quota.patch("maxBytesPerSecond: null");
            jobs.forEach(this::assertCompletesWithoutRetry);
        }
    }

    @Test
    void anUrgentJobStartsWithinOneSplitBehindALargeOne(Namespace namespace) {
        try (var quota = Quota.on(SHOP.server, "maxConnections: 4, maxBytesPerSecond: 512Ki");
                var log = new StatusLog(List.of(namespace))) {
            Job large = SHOP.copy(namespace, "large", "large", target, Shop.SMALL_SPLITS);
            awaitReaders(4);

            Job urgent = SHOP.copy(namespace, "urgent", "small", target, "priority: 10");
            assertWithinOneSplit(
                    "the urgent job was admitted",
                    () -> log.entries().stream().anyMatch(entry -> entry.job().equals(urgent) && entry.granted() > 0));
            urgent.awaitComplete();
            assertThat(large.status().path("phase").asText()).isEqualTo("Running");

            quota.patch("maxBytesPerSecond: null");
            assertCompletesWithoutRetry(large);
        }
    }

    @Test
    void aLeaderThatIsStoppedHandsOverAndNoWorkIsLost(Namespace namespace) {
        try (var quota = Quota.on(SHOP.server, "maxConnections: 4, maxBytesPerSecond: 512Ki")) {
            Job job = SHOP.copy(namespace, "large", "large", target, Shop.SMALL_SPLITS);
            awaitReaders(4);
            List<String> staging = tableIds();
            Faults.awaitAllReplicas();

            String leader = Faults.leader();
            Cluster.SYSTEM.kubectl("delete", "pod", leader, "--wait=false");
            Instant stopped = Instant.now();
            Faults.awaitLeaderOtherThan(leader);
            Duration took = Duration.between(stopped, Instant.now());
            System.out.printf("the Lease changed hands in %d ms%n", took.toMillis());
            // Left to run out, it would take nine seconds at least.
            assertThat(took).isLessThan(Duration.ofSeconds(8));

            quota.patch("maxBytesPerSecond: null");
            assertCompletesWithoutRetry(job);
            assertThat(tableIds()).hasSize(1).isEqualTo(staging);
        }
        Faults.awaitAllReplicas();
    }

    private List<Job> twoLargeJobs(Namespace namespace, String moreSpec) {
        return Stream.of("first", "second")
                .map(name -> SHOP.copy(namespace, name, "large", target, Shop.SMALL_SPLITS + moreSpec))
                .toList();
    }

    /** Until that many splits are being written, and every job has one of them. */
    private void awaitReaders(int readers) {
        Job.eventually(readers + " readers")
                .until(() -> target.queryLong(
                                        "SELECT count(*) FROM pg_stat_progress_copy WHERE datname = current_database()")
                                == readers
                        && SHOP.connections() == readers
                        && everyJobReads());
    }

    private boolean everyJobReads() {
        return target.queryLong("""
                SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'longshore/%'
                  AND pid NOT IN (SELECT pid FROM pg_stat_progress_copy)""") == 0;
    }

    private static void assertWithinOneSplit(String what, BooleanSupplier done) {
        Instant began = Instant.now();
        Job.eventually(what).pollInterval(Duration.ofMillis(200)).until(done::getAsBoolean);
        Duration took = Duration.between(began, Instant.now());
        System.out.printf("%s after %d ms; a split takes about %d ms%n", what, took.toMillis(), SPLIT_TIME.toMillis());
        // A quarter more for heartbeats, the permit's rest and polling: far short of a second split.
        assertThat(took).isLessThan(SPLIT_TIME.plus(SPLIT_TIME.dividedBy(4)));
    }

    private void assertCompletesWithoutRetry(Job job) {
        assertThat(job.awaitComplete().path("retries").asInt()).isZero();
        SHOP.assertCopied("large", target, job);
    }

    private List<String> tableIds() {
        return target.query("SELECT attrelid FROM pg_attribute WHERE attname = 'filler' ORDER BY 1");
    }

    private record Arrived(double rows, double seconds) {}

    /** Rows that the target has received, committed or not, by its own count and clock. */
    private Arrived arrived() {
        String committed = target.query("SELECT attrelid::regclass FROM pg_attribute WHERE attname = 'filler'").stream()
                .map(table -> " + (SELECT count(*) FROM " + table + ")")
                .collect(Collectors.joining());
        String[] values = target.queryOne("SELECT coalesce(sum(tuples_processed), 0)" + committed
                        + ", extract(epoch FROM now()) FROM pg_stat_progress_copy WHERE datname = current_database()")
                .split("\\|", -1);
        return new Arrived(Double.parseDouble(values[0]), Double.parseDouble(values[1]));
    }
}
