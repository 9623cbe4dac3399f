package dev.longshore.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.longshore.tests.cluster.Cluster;
import dev.longshore.tests.cluster.ClusterSuite;
import dev.longshore.tests.cluster.Faults;
import dev.longshore.tests.cluster.Job;
import dev.longshore.tests.cluster.Namespace;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@ClusterSuite
class ClusterRecoveryTest extends RecoveryContract {
    private Driver driver;

    @BeforeEach
    void openDriver(Namespace namespace) {
        driver = new ClusterDriver(servers, namespace);
    }

    @AfterEach
    void closeDriver() {
        driver.close();
    }

    @Override
    Driver driver() {
        return driver;
    }

    @Test
    void leaderThatLosesItsLeaseEnds() {
        Faults.awaitAllReplicas();
        String leader = Faults.leader();
        Supplier<Integer> restarts = () -> Cluster.SYSTEM
                .get("pod", leader)
                .at("/status/containerStatuses/0/restartCount")
                .asInt();
        int before = restarts.get();

        Cluster.SYSTEM.kubectl("patch", "lease", "longshore", "--type=merge", "--patch=spec: {holderIdentity: rival}");

        Job.eventually("the deposed leader ends").until(() -> restarts.get() > before);
        Faults.awaitLeaderOtherThan("rival");
    }

    @Test
    void killedSidecarCostsOnlyItsOwnSplitsInFlight() {
        assumeTrue(Cluster.isLocal());

        assertThat(splitsReadInVain(
                        Step.READ,
                        3,
                        (job, trap) -> assertThat(job.inflict(
                                        FaultKind.KILLED_SIDECAR,
                                        Rig.reached(trap).client()))
                                .isTrue()))
                .isEqualTo(2);
    }
}
