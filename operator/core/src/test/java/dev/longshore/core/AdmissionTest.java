package dev.longshore.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AdmissionTest {
    private final List<Admission.Applicant> jobs = new ArrayList<>();

    private void job(String namespace, int priority, boolean running, List<Integer> quotas, Integer... permitsBySlot) {
        jobs.add(new Admission.Applicant(
                namespace,
                priority,
                Instant.ofEpochSecond(jobs.size()),
                running,
                false,
                quotas.stream().map(quota -> new Claim(quota, 1)).toList(),
                new Demand(List.of(permitsBySlot))));
    }

    private List<Integer> permits(int... connections) {
        List<Capacity> capacities = IntStream.of(connections)
                .mapToObj(limit -> new Capacity(limit, 100, Long.MAX_VALUE))
                .toList();
        return Admission.decide(capacities, jobs).stream()
                .map(Admission.Allotment::permits)
                .toList();
    }

    @Test
    void aHigherPriorityTakesAllButTheLastPermitOfARunningJob() {
        job("a", 0, true, List.of(0), 8);
        job("a", 0, false, List.of(0), 8);
        job("a", 1, false, List.of(0), 8);

        assertThat(permits(6)).containsExactly(1, 0, 5);
    }

    @Test
    void namespacesShareEquallyHoweverManyJobsEachHas() {
        IntStream.range(0, 3).forEach(index -> job("many", 0, false, List.of(0), 10));
        job("one", 0, false, List.of(0), 10);

        assertThat(permits(12)).containsExactly(2, 2, 2, 6);
        assertThat(permits(3)).containsExactly(1, 1, 0, 1);
    }

    @Test
    void whatANamespaceHoldsOfAnUnrelatedServerIsNotHeldAgainstIt() {
        job("a", 0, true, List.of(1), 5);
        job("a", 0, false, List.of(0), 5);
        job("b", 0, false, List.of(0), 5);

        assertThat(permits(1, 5)).containsExactly(5, 1, 0);
    }

    @Test
    void aJobThatNeedsTwoQuotasKeepsItsPlaceInBoth() {
        job("a", 0, true, List.of(0), 1);
        job("a", 0, false, List.of(0, 1), 1);
        job("a", 0, false, List.of(1), 1);

        assertThat(permits(1, 1)).containsExactly(1, 0, 0);
        assertThat(permits(1, 2)).containsExactly(1, 0, 1);
        assertThat(permits(0, 1))
                .as("no place is kept behind a suspended quota")
                .containsExactly(0, 0, 1);
    }

    @Test
    void aTableGetsPermitsOnlyWithItsSlot() {
        job("a", 0, false, List.of(0), 3, 2, 2);

        assertThat(Admission.decide(List.of(new Capacity(10, 2, Long.MAX_VALUE)), jobs))
                .containsExactly(new Admission.Allotment(5, 2, PermitLedger.FITS));
    }
}
