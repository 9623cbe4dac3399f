package dev.longshore.core;

import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Predicate;

/**
 * Decides what each job should hold, as if all capacity were free. Jobs then shrink to that at split boundaries, and
 * grow into what has really come back.
 *
 * <p>Running jobs keep one permit. The rest goes by priority; within one, first permits come before further ones, and
 * each goes to the namespace with the smallest share, then the job with the fewest, then the oldest.
 */
final class Admission {
    /**
     * @param running whether it holds its first permit
     * @param overdue whether so many younger jobs have overtaken it that it now goes first, whatever its namespace's share
     */
    record Applicant(
            String namespace,
            int priority,
            Instant createdAt,
            boolean running,
            boolean overdue,
            List<Claim> claims,
            Demand demand) {}

    /** @param waitingFor the quota that denied it a first permit, or {@link PermitLedger#FITS} */
    record Allotment(int permits, int slots, int waitingFor) {}

    static final Comparator<Applicant> PRIORITY_THEN_AGE =
            Comparator.comparingInt((Applicant job) -> -job.priority()).thenComparing(Applicant::createdAt);

    /** One namespace's permits, among the jobs that compete with each other through shared quotas. */
    private static final class Share {
        final PriorityQueue<Seat> asking = new PriorityQueue<>(
                Comparator.comparingInt((Seat seat) -> seat.permits).thenComparingInt(seat -> seat.rank));
        int permits;
    }

    private static final class Seat {
        final Applicant job;
        final Share share;
        int rank;
        int permits;
        int slots;

        /** How many permits its slots can use. */
        int room;

        int waitingFor = PermitLedger.FITS;

        Seat(Applicant job, Share share) {
            this.job = job;
            this.share = share;
        }

        boolean wantsMore() {
            return permits < room || slots < job.demand().slots();
        }
    }

    private record ShareKey(int competitors, String namespace) {}

    private final List<Capacity> capacities;
    private final PermitLedger free;

    /**
     * As {@link #free}, less a place for the first job that waits in each quota. Without it, a job that needs two quotas
     * could wait for ever while younger ones took each in turn. Further permits may use the place, as they come back soon.
     */
    private final PermitLedger freeForNewcomers;

    private final BitSet placeKept = new BitSet();

    private Admission(List<Capacity> capacities) {
        this.capacities = capacities;
        free = new PermitLedger(capacities);
        freeForNewcomers = new PermitLedger(capacities);
    }

    /** In the applicants' order. */
    static List<Allotment> decide(List<Capacity> capacities, List<Applicant> applicants) {
        List<Seat> seats = seats(capacities.size(), applicants);
        new Admission(capacities)
                .fill(seats.stream()
                        .filter(Seat::wantsMore)
                        .sorted(Comparator.comparing(seat -> seat.job, PRIORITY_THEN_AGE))
                        .toList());
        return seats.stream()
                .map(seat -> new Allotment(seat.permits, seat.slots, seat.waitingFor))
                .toList();
    }

    private static List<Seat> seats(int quotas, List<Applicant> applicants) {
        Partition competitors = new Partition(quotas);
        for (Applicant job : applicants) {
            job.claims()
                    .forEach(claim ->
                            competitors.join(claim.quota(), job.claims().get(0).quota()));
        }
        Map<ShareKey, Share> shares = new HashMap<>();
        List<Seat> seats = new ArrayList<>(applicants.size());
        for (Applicant job : applicants) {
            int group = job.claims().isEmpty()
                    ? -1
                    : competitors.group(job.claims().get(0).quota());
            seats.add(new Seat(job, shares.computeIfAbsent(new ShareKey(group, job.namespace()), key -> new Share())));
        }
        return seats;
    }

    private void fill(List<Seat> ranked) {
        for (int rank = 0; rank < ranked.size(); rank++) {
            Seat seat = ranked.get(rank);
            seat.rank = rank;
            if (seat.job.running()) {
                give(seat, free);
            }
        }
        for (int first = 0; first < ranked.size(); ) {
            int end = first;
            while (end < ranked.size()
                    && ranked.get(end).job.priority() == ranked.get(first).job.priority()) {
                end++;
            }
            List<Seat> peers = ranked.subList(first, end);
            peers.stream()
                    .filter(seat -> seat.permits == 0 && seat.job.overdue())
                    .forEach(this::admit);
            takeTurns(peers, seat -> seat.permits == 0 && !seat.job.overdue(), seat -> {
                admit(seat);
                return false;
            });
            takeTurns(
                    peers, seat -> seat.permits > 0 && seat.wantsMore(), seat -> give(seat, free) && seat.wantsMore());
            first = end;
        }
    }

    /** @param turn returns whether the seat wants another */
    private static void takeTurns(List<Seat> seats, Predicate<Seat> asks, Predicate<Seat> turn) {
        List<Share> asking = new ArrayList<>();
        for (Seat seat : seats) {
            if (asks.test(seat)) {
                if (seat.share.asking.isEmpty()) {
                    asking.add(seat.share);
                }
                seat.share.asking.add(seat);
            }
        }
        var shares = new PriorityQueue<Share>(Comparator.comparingInt((Share share) -> share.permits)
                .thenComparingInt(share -> share.asking.element().rank));
        shares.addAll(asking);
        while (!shares.isEmpty()) {
            Share share = shares.remove();
            Seat seat = share.asking.remove();
            if (turn.test(seat)) {
                share.asking.add(seat);
            }
            if (!share.asking.isEmpty()) {
                shares.add(share);
            }
        }
    }

    private void admit(Seat seat) {
        List<Claim> claims = seat.job.claims();
        if (give(seat, freeForNewcomers)) {
            return;
        }
        seat.waitingFor = freeForNewcomers.lacking(claims, 1, 1);
        for (Claim claim : claims) {
            if (!capacities.get(claim.quota()).fits(claim.cost())) {
                seat.waitingFor = claim.quota();
                return;
            }
        }
        if (claims.stream().noneMatch(claim -> placeKept.get(claim.quota()))) {
            claims.forEach(claim -> placeKept.set(claim.quota()));
            freeForNewcomers.take(claims, 1, 1);
        }
    }

    /** One more permit, with a slot if its tables so far can't use it. */
    private boolean give(Seat seat, PermitLedger mustFit) {
        int slots = seat.permits == seat.room ? 1 : 0;
        if (mustFit.lacking(seat.job.claims(), 1, slots) != PermitLedger.FITS) {
            return false;
        }
        free.take(seat.job.claims(), 1, slots);
        freeForNewcomers.take(seat.job.claims(), 1, slots);
        if (slots == 1) {
            seat.room += seat.job.demand().permitsBySlot().get(seat.slots++);
        }
        seat.permits++;
        seat.share.permits++;
        return true;
    }
}
