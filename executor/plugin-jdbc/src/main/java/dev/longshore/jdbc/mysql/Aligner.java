package dev.longshore.jdbc.mysql;

import dev.longshore.spi.AligningSource;
import dev.longshore.spi.LoadException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** Gives several sessions one snapshot, which is proved by the binary log or else taken under a read lock. */
final class Aligner {
    private static final int ATTEMPTS = 20;
    private static final Duration PAUSE = Duration.ofMillis(25);

    /** Together under a second. */
    private static final Duration TO_GET_LOCK = Duration.ofMillis(500);

    private static final Duration TO_HOLD_LOCK = Duration.ofMillis(400);

    private static final Executor THREADS = work -> {
        Thread thread = new Thread(work, "aligner");
        thread.setDaemon(true);
        thread.start();
    };

    private final List<MysqlSource> sessions;
    private final MysqlSource first;
    private final Set<String> relations;
    private String whyFewer = "";

    private Aligner(List<MysqlSource> sessions, Set<String> relations) {
        this.sessions = sessions;
        this.first = sessions.get(0);
        this.relations = relations;
    }

    static AligningSource.Alignment align(List<MysqlSource> sessions, Set<String> relations, boolean mayLock) {
        var aligner = new Aligner(sessions, relations);
        Set<AligningSource> readers = new HashSet<>();
        try {
            readers.addAll(aligner.readers(mayLock));
            return new AligningSource.Alignment(readers, readers.size() == sessions.size() ? "" : aligner.whyFewer);
        } finally {
            sessions.stream().filter(session -> !readers.contains(session)).forEach(MysqlSource::endSnapshot);
        }
    }

    static String withoutLock(String why) {
        return "the source can't share a snapshot, " + why + ", and source.allowReadLock is false";
    }

    private List<MysqlSource> readers(boolean mayLock) {
        sessions.forEach(MysqlSource::beginSnapshot);
        List<MysqlSource> readers = List.of();
        if (sessions.size() > 1) {
            Optional<String> obstacle = first.call(() -> first.binaryLog().obstacle());
            readers = obstacle.isPresent() ? readers : byLog();
            String why = obstacle.orElse("its writers kept committing while the readers started");
            whyFewer = mayLock ? "the source can't share a snapshot, " + why : withoutLock(why);
            if (mayLock && readers.size() < Math.max(2, sessions.size() - 1)) {
                readers = underLock();
            }
        }
        if (readers.size() > 1) {
            return readers;
        }
        first.lockBeforeSnapshot(relations);
        return List.of(first);
    }

    private List<MysqlSource> byLog() {
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            List<MysqlSource> alike = first.binaryLog().mariaDb() ? atOnePosition() : whileLogStandsStill();
            // The later the attempt, the fewer readers will do.
            int enough =
                    attempt <= ATTEMPTS / 2 ? sessions.size() : attempt <= ATTEMPTS * 3 / 4 ? sessions.size() - 1 : 2;
            if (alike.size() >= Math.max(2, enough)) {
                return alike;
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
        return List.of();
    }

    /** Starting a snapshot drops a session's locks, so one of them holds the tables at all times. */
    private List<MysqlSource> atOnePosition() {
        List<MysqlSource> others = sessions.subList(1, sessions.size());
        MysqlSource guard = others.get(0);
        guard.run(() -> guard.lock(relations));
        first.snapshotNow(relations);
        resultOf(snapshotAll(others));
        return sessions.stream()
                .collect(Collectors.groupingBy(
                        session -> session.call(() -> session.binaryLog().snapshotPosition())))
                .values()
                .stream()
                .max(Comparator.comparingInt(List::size))
                .orElseThrow();
    }

    /** DDL is logged too, so none came between a snapshot and its locks. */
    private List<MysqlSource> whileLogStandsStill() {
        BinaryLog log = first.binaryLog();
        String before = first.call(log::position);
        if (before.isEmpty() || first.call(log::committing)) {
            return List.of();
        }
        resultOf(snapshotAll(sessions));
        return first.call(log::position).equals(before) ? sessions : List.of();
    }

    /** Only a lock that was refused, and so blocked nobody, is followed by another. */
    private List<MysqlSource> underLock() {
        ReadLock.Result result = first.call(() -> first.readLock().mayFlush())
                ? startUnder(ReadLock.Scope.SERVER, sessions)
                : ReadLock.Result.NOT_ALLOWED;
        if (result == ReadLock.Result.TAKEN) {
            return sessions;
        }
        if (result == ReadLock.Result.NOT_ALLOWED && sessions.size() == 2) {
            whyFewer +=
                    ", and a read lock for only two connections needs RELOAD, and on MySQL also PROCESS and no running query";
            return List.of();
        }
        List<MysqlSource> readers = sessions.subList(0, sessions.size() - 1);
        if (result == ReadLock.Result.NOT_ALLOWED) {
            result = startUnder(ReadLock.Scope.TABLES, readers);
        }
        whyFewer = switch (result) {
            case TAKEN -> "one more held the read lock under which they started";
            case NOT_ALLOWED -> whyFewer + ", and its account needs RELOAD or LOCK TABLES for the read lock";
            case TIMED_OUT -> whyFewer + ", and the readers couldn't start under the read lock within a second";
        };
        return result == ReadLock.Result.TAKEN ? readers : List.of();
    }

    /** The last session holds the lock. */
    private ReadLock.Result startUnder(ReadLock.Scope scope, List<MysqlSource> readers) {
        sessions.forEach(MysqlSource::endSnapshot);
        readers.forEach(MysqlSource::beginSnapshot);
        MysqlSource holder = sessions.get(sessions.size() - 1);
        ReadLock lock = holder.readLock();
        long holderId = holder.call(lock::session);
        CompletableFuture<Void> snapshots = CompletableFuture.completedFuture(null);
        try {
            var taking = CompletableFuture.supplyAsync(() -> holder.call(() -> lock.take(scope, relations)), THREADS);
            if (!endsWithin(taking, TO_GET_LOCK)) {
                // The server's own limit is a whole second for each thing that it waits for.
                first.interrupt(holderId);
            }
            ReadLock.Result result = resultOf(taking);
            if (result != ReadLock.Result.TAKEN) {
                return result;
            }
            snapshots = snapshotAll(readers);
            return endsWithin(snapshots, TO_HOLD_LOCK) ? result : ReadLock.Result.TIMED_OUT;
        } finally {
            try {
                holder.run(lock::release);
            } finally {
                resultOf(snapshots);
            }
        }
    }

    private CompletableFuture<Void> snapshotAll(List<MysqlSource> readers) {
        return CompletableFuture.allOf(readers.stream()
                .map(reader -> CompletableFuture.runAsync(() -> reader.snapshotNow(relations), THREADS))
                .toArray(CompletableFuture<?>[]::new));
    }

    private static boolean endsWithin(CompletableFuture<?> work, Duration time) {
        return work.handle((result, error) -> true)
                .completeOnTimeout(false, time.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private static <T> T resultOf(CompletableFuture<T> work) {
        try {
            return work.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof LoadException known ? known : e;
        }
    }
}
