package dev.longshore.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.longshore.crds.LoadJobStatus;
import dev.longshore.crds.Phase;
import dev.longshore.crds.SourceSpec;
import dev.longshore.crds.SplitStrategy;
import dev.longshore.crds.WriteMode;
import dev.longshore.servers.Trap;
import dev.longshore.tests.cluster.Cluster;
import dev.longshore.tests.cluster.ClusterSuite;
import dev.longshore.tests.cluster.Namespace;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Loads a {@link Bank} while it changes, over four connections in two pods, of which one is killed midway. */
@ClusterSuite
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OneMomentTest {
    private record Copy(long total, long doubledKeys) {}

    private final Servers servers = new Servers();

    @AfterAll
    void stopServers() {
        servers.close();
    }

    @ParameterizedTest
    @EnumSource
    void snapshotKeepsTheTotalAndDoublesNoKey(SplitStrategy strategy, Namespace namespace) {
        assertThat(load(namespace, strategy, SourceSpec.Consistency.Snapshot)).isEqualTo(new Copy(Bank.TOTAL, 0));
    }

    @Test
    void withoutASnapshotTheTotalIsWrong(Namespace namespace) {
        assertThat(load(namespace, SplitStrategy.Count, SourceSpec.Consistency.PerSplit)
                        .total())
                .isNotEqualTo(Bank.TOTAL);
    }

    private Copy load(Namespace namespace, SplitStrategy strategy, SourceSpec.Consistency consistency) {
        assumeTrue(Cluster.isLocal());
        try (Driver driver = new ClusterDriver(servers, namespace);
                Bank bank = new Bank(servers.product, servers.source, Duration.ofMillis(3));
                Rig rig = new Rig(servers, driver, "bank")) {
            // Without a key, so that a doubled one shows instead of failing the load.
            rig.target.execute("CREATE TABLE accounts (id int, balance bigint)");
            rig.toSource.observe(sent -> {
                if (Step.READ.isAt(sent)) {
                    bank.awaitChanges(20);
                }
            });
            List<Trap> readers = rig.holdReaders(4);
            Trap midway = rig.toTarget.arm(Step.LOAD.after(6), Trap.Action.STALL);
            try (RunningJob job =
                    rig.start(bank.database, new Rig.Load(List.of("accounts"), WriteMode.Append, 4, 2), spec -> {
                        spec.withObjectProperty("split").put("strategy", strategy.name());
                        spec.withObjectProperty("source").put("consistency", consistency.name());
                    })) {
                assertThat(Rig.release(readers)).as("pods that read").hasSize(2);
                assertThat(job.inflict(
                                FaultKind.KILLED_SIDECAR, Rig.reached(midway).client()))
                        .isTrue();
                midway.cut();
                LoadJobStatus status = job.awaitEnd();

                assertThat(status.phase()).as(status.message()).isEqualTo(Phase.Succeeded);
                assertThat(bank.database.queryLong("SELECT sum(balance) FROM accounts"))
                        .isEqualTo(Bank.TOTAL);
                return new Copy(
                        rig.target.queryLong("SELECT sum(balance) FROM accounts"),
                        rig.target.queryLong("SELECT count(*) - count(DISTINCT id) FROM accounts"));
            }
        }
    }
}
