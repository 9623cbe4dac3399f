package dev.longshore.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.crds.Phase;
import dev.longshore.protocol.Failure;
import dev.longshore.protocol.Outcome;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Reply;
import dev.longshore.protocol.Report;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What one resource or one pod gets wrong stays with it. */
class BadInputTest {
    private final TestClock clock = new TestClock();
    private final List<RuntimeException> faults = new ArrayList<>();
    private final Coordinator coordinator = new Coordinator(Simulation.TERMS, 10, clock, faults::add);

    private void add(String job, String source) {
        coordinator.add(
                job, clock.instant(), Specs.job("n", job, source, "dw.x", ""), Optional.empty(), Optional.empty());
    }

    private JobUpdate store(String job) {
        coordinator.pass();
        JobUpdate update = coordinator.update(job).orElseThrow();
        coordinator.stored(job, update.status());
        return update;
    }

    @Test
    @SuppressWarnings("NullAway") // As a report that leaves the field out is decoded.
    void aReportThatMakesNoSenseFailsItsOwnJobWhosePermitStaysCounted() {
        coordinator.putQuota("db", Specs.quota("{'endpoints': ['db.x'], 'maxConnections': 1}"));
        add("bad", "db.x");
        add("next", "db.x");
        String pod = store("bad").podsToCreate().iterator().next();
        Reply.Order order = coordinator
                .heartbeat("bad", pod, new Report(1, false, List.of()))
                .orElseThrow()
                .lanes()
                .get(0);

        var lane = new Report.Lane(
                order.lane(), 0, "", order.taskId(), false, 0, 0, Optional.of(new Outcome.Failed(null)));
        assertThat(coordinator.heartbeat("bad", pod, new Report(2, true, List.of(lane))))
                .isEmpty();

        assertThat(faults).hasSize(1);
        assertThat(store("bad").status().reason()).isEqualTo("InternalError");
        assertThat(store("next").status().phase()).isEqualTo(Phase.Queued);
        coordinator.podEnded("bad", pod, new Failure(Reason.EXECUTOR_LOST, "It ended."));
        clock.advance(Duration.ofSeconds(3));
        assertThat(store("next").status().grant().connections()).isOne();
    }

    @Test
    void aQuotaWithAMalformedRateCanBeReadTwiceAndMended() {
        for (String rate : List.of("lots", "lots", "1e999999999", "1Mi")) {
            coordinator.putQuota("db", Specs.quota("{'maxBytesPerSecond': '" + rate + "'}"));
            coordinator.pass();
            assertThat(coordinator.quotaStatus("db").orElseThrow().message().isEmpty())
                    .isEqualTo(rate.equals("1Mi"));
        }
    }

    @Test
    void anEditThatBeatsTheFirstGrantToTheApiServerIsAdmittedAfresh() {
        coordinator.putQuota("other", Specs.quota("{'endpoints': ['other.x'], 'suspend': true}"));
        add("job", "db.x");
        coordinator.pass();
        assertThat(coordinator.update("job").orElseThrow().podsToCreate()).hasSize(1);

        coordinator.change("job", Specs.job("n", "job", "other.x", "dw.x", ""));

        JobUpdate update = store("job");
        assertThat(update.podsToCreate()).isEmpty();
        assertThat(update.status().message()).isEqualTo("Waiting for LoadQuota other, which is suspended.");
    }
}
