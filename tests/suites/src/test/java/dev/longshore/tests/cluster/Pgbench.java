package dev.longshore.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.servers.PostgresDatabase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Source databases of pgbench at scale 20, made once per version. Tests only read them. */
public final class Pgbench {
    public static final List<String> TABLES =
            List.of("pgbench_accounts", "pgbench_branches", "pgbench_history", "pgbench_tellers");

    /** Accounts, branches, history and tellers. */
    public static final long ROWS = 2_000_000 + 20 + 100 + 200;

    private static final Map<Integer, Pgbench> BY_VERSION = new ConcurrentHashMap<>();

    private final PostgresDatabase database;
    private final Map<String, String> checksums = new ConcurrentHashMap<>();

    private Pgbench(int version) {
        database = Cluster.postgres(version).createDatabase();
        database.pgbench("--initialize", "--scale=20", "--init-steps=dtGvp");
        // Fills the history, and leaves dead rows behind as a database in use has.
        database.pgbench("--transactions=100", "--random-seed=1");
    }

    public static Pgbench on(int version) {
        return BY_VERSION.computeIfAbsent(version, Pgbench::new);
    }

    public PostgresDatabase database() {
        return database;
    }

    public void assertCopiedTo(PostgresDatabase target) {
        for (String table : TABLES) {
            assertThat(target.checksum(table))
                    .as(table)
                    .isEqualTo(checksums.computeIfAbsent(table, database::checksum));
        }
    }
}
