package dev.longshore.jdbc.postgres;

import dev.longshore.jdbc.engine.Database;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Notices a session that waits for one of this session's table locks, such as an ALTER TABLE, behind which the
 * application's queries queue. The only connection that could ask is busy reading, so the query itself asks, and ends
 * in an error if it finds one.
 */
final class GivingWay {
    static final Duration INTERVAL = Duration.ofMillis(500);

    private static final String SIGNAL = "Longshore gives way to process";
    private static final Pattern SIGNALLED = Pattern.compile(SIGNAL + " (\\d+)");

    /**
     * NULL, or the error. The reference to the outer row makes the server run it anew each time. It doesn't ask
     * pg_blocking_pids, which can't see a standby's recovery, and also names those who wait for a snapshot to end.
     */
    private static final String LOOK = """
            (SELECT ('%s ' || min(waiter))::int FROM (
              SELECT min((l).pid) FILTER (WHERE NOT (l).granted AND (l).mode = 'AccessExclusiveLock')
              FROM (SELECT pg_catalog.pg_lock_status() WHERE pg_catalog.num_nulls(%s) >= 0 OFFSET 0) locks(l)
              WHERE (l).locktype = 'relation' GROUP BY (l).database, (l).relation
              HAVING bool_or((l).pid = pg_catalog.pg_backend_pid())) contested(waiter))""";

    /** Reading the clock for every row would cost as much as copying a narrow one. The setting ends with the read. */
    private static final String NOW_AND_THEN = """
            CASE WHEN pg_catalog.random() >= 0.125 THEN true
              WHEN clock_timestamp() < statement_timestamp() + interval '%1$s seconds' THEN true
              WHEN date_part('epoch', clock_timestamp())
                < nullif(current_setting('longshore.next_look', true), '')::float8 THEN true
              ELSE %2$s IS NULL
                AND set_config('longshore.next_look', (date_part('epoch', clock_timestamp()) + %1$s)::text, true) <> '' END""";

    private GivingWay() {}

    /** What follows FROM to get the query's rows, and look now and then. The fence leaves the query's plan as it was. */
    static String around(String query) {
        return "(" + query + " OFFSET 0) watched WHERE " + condition("watched.*");
    }

    /** A condition that is true for every row, given any of its values. */
    static String condition(String value) {
        return NOW_AND_THEN.formatted(INTERVAL.toMillis() / 1000.0, LOOK.formatted(SIGNAL, value));
    }

    /** For a connection that is free to ask. */
    static void look(Database database) throws SQLException {
        database.execute("SELECT " + LOOK.formatted(SIGNAL, "0"));
    }

    /** The process that was given way to, if that is what the error means. */
    static Optional<String> waiter(SQLException error) {
        Matcher signalled = SIGNALLED.matcher(String.valueOf(error.getMessage()));
        return signalled.find() ? Optional.of(signalled.group(1)) : Optional.empty();
    }
}
