package dev.longshore.tests.faults;

import static dev.longshore.servers.SentStatement.commitAfter;
import static dev.longshore.servers.SentStatement.matching;

import dev.longshore.servers.SentStatement;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** A point in a load, as a proxy recognises it. */
enum Step {
    INSPECT(Side.SOURCE, 1, matching("pg_relation_size|^SELECT data_length")),
    PREPARE(Side.TARGET, 1, Sql.RECORDS_CREATED),
    OPEN(Side.TARGET, 1, Sql.STAGING_CREATED),
    READ(Side.SOURCE, 4, matching("^COPY \\(|^SELECT `id`, (?!.* LIMIT )")),
    LOAD(Side.TARGET, 3, Sql.SPLIT_COMMITTED),
    /** Between a commit of rows and its report. */
    COMMITTED(Side.TARGET, 6, Sql.SPLIT_COMMITTED.or(Sql.STAGING_PUBLISHED).or(Sql.SMALL_TABLE_PUBLISHED)),
    PUBLISH(Side.TARGET, 2, Sql.STAGING_PUBLISHED.or(Sql.SMALL_TABLE_PUBLISHED)),
    CLEAN_UP(
            Side.TARGET,
            1,
            commitAfter("^DROP TABLE IF EXISTS \\S+_receipts").or(matching("^DROP TABLE IF EXISTS \\S+_tables`")));

    enum Side {
        SOURCE,
        TARGET
    }

    /** The commits by which a job changes its target. On MySQL a RENAME or a DROP is one too. */
    static final class Sql {
        private static final Predicate<SentStatement> ENTRY_ADDED = commitAfter("^INSERT INTO \\S+_tables");
        private static final Predicate<SentStatement> ROWS_WRITTEN = commitAfter("^(COPY|LOAD DATA) ");

        static final Predicate<SentStatement> RECORDS_CREATED = commitAfter("^CREATE TABLE IF NOT EXISTS \\S+_tables");
        static final Predicate<SentStatement> STAGING_CREATED =
                ENTRY_ADDED.and(ROWS_WRITTEN.or(RECORDS_CREATED).negate());
        static final Predicate<SentStatement> SPLIT_COMMITTED = commitAfter("^INSERT INTO \\S+_receipts");
        static final Predicate<SentStatement> STAGING_PUBLISHED =
                commitAfter("state = 'PUBLISHED'").or(matching("^RENAME TABLE "));
        static final Predicate<SentStatement> SMALL_TABLE_PUBLISHED = ENTRY_ADDED.and(ROWS_WRITTEN);

        private Sql() {}
    }

    final Side side;
    /** How often every scenario passes it at the least, if no fault ends the job sooner. */
    final int passes;

    @SuppressWarnings("ImmutableEnumChecker") // The predicates keep no state.
    private final Predicate<SentStatement> statement;

    Step(Side side, int passes, Predicate<SentStatement> statement) {
        this.side = side;
        this.passes = passes;
        this.statement = statement;
    }

    boolean isAt(SentStatement sent) {
        return statement.test(sent);
    }

    /** Matches once the step has been passed this often. */
    Predicate<SentStatement> after(int times) {
        AtomicInteger seen = new AtomicInteger();
        return sent -> isAt(sent) && seen.getAndIncrement() >= times;
    }
}
