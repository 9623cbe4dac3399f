package dev.longshore.jdbc.generic;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.TargetDialect;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * Keeps two jobs from publishing one table at once, where no lock is known that outlives a commit. Each job makes an
 * empty table as its marker and then looks for the others', so of two that overlap, at least one sees the other.
 */
final class Markers {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final int LONGEST_PAUSE_MILLIS = 500;

    private final Database database;
    private final TargetDialect dialect;
    private final Set<String> held = new HashSet<>();

    Markers(Database database, TargetDialect dialect) {
        this.database = database;
        this.dialect = dialect;
    }

    /** At the start of a transaction, which it commits. */
    void take(List<String> tables) throws SQLException {
        long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
        Set<String> endings = tables.stream()
                .map(table -> "_l%05x".formatted(dialect.foldName(table).hashCode() & 0xfffff))
                .collect(Collectors.toSet());
        String own = "_longshore_" + database.settings().owner();
        while (true) {
            for (String ending : endings) {
                held.add(own + ending);
                database.execute(dialect.createIfMissing(database, own + ending, "unused INTEGER"));
            }
            database.connection().commit();
            Optional<String> rival = dialect.tablesStartingWith(database, "_longshore_").stream()
                    .filter(name -> !name.startsWith(own) && endings.contains(name.substring(name.lastIndexOf('_'))))
                    .findFirst();
            if (rival.isEmpty()) {
                return;
            }
            release();
            database.connection().commit();
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new LoadException(
                        Reason.LOCK_CONFLICT,
                        "Another job is publishing table " + tables.get(0)
                                + "; if it died doing so, run it again or drop the target's table " + rival.get()
                                + ".");
            }
            LockSupport.parkNanos(
                    TimeUnit.MILLISECONDS.toNanos(ThreadLocalRandom.current().nextInt(LONGEST_PAUSE_MILLIS)));
            database.requireUsable();
        }
    }

    void release() throws SQLException {
        for (String marker : held) {
            database.execute(dialect.dropIfExists(database, marker));
        }
        held.clear();
    }
}
