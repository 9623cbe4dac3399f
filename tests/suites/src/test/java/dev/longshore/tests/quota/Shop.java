package dev.longshore.tests.quota;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import dev.longshore.tests.cluster.Cluster;
import dev.longshore.tests.cluster.Job;
import dev.longshore.tests.cluster.Namespace;
import java.util.Map;

/** A source server of a suite's own, with tables of known sizes. */
final class Shop implements AutoCloseable {
    /** In COPY's binary format: a field count, and an integer and 1,000 characters with their lengths. */
    static final int ROW_BYTES = 2 + 4 + 4 + 4 + 1000;

    /** Every split of 1 MiB can have its own connection. */
    static final String SMALL_SPLITS = "split: {bytesPerConnection: 1Mi, minSize: 1Mi, maxSize: 1Mi}\n";

    final PostgresServer server = PostgresServer.start(18, Map.of(), Cluster.databaseHost());
    final PostgresDatabase database = server.createDatabase();

    Shop withTable(String name, int rows) {
        database.execute(
                "CREATE TABLE " + name + " (id int PRIMARY KEY, filler text)",
                "INSERT INTO %s SELECT id, repeat(left(md5(id::text), 10), 100) FROM generate_series(1, %d) id"
                        .formatted(name, rows),
                "ANALYZE " + name);
        return this;
    }

    /** A job that copies one table under the job's own name. */
    Job copy(Namespace namespace, String job, String table, PostgresDatabase target, String moreSpec) {
        return namespace.submit(
                job, database, target, "tables: [{name: %s, as: %s}]\n%s".formatted(table, job, moreSpec));
    }

    long connections() {
        return database.queryLong("SELECT count(*) FROM pg_stat_activity WHERE application_name LIKE 'longshore/%'");
    }

    void assertCopied(String table, PostgresDatabase target, Job job) {
        assertThat(target.checksum(job.name())).as(job.name()).isEqualTo(database.checksum(table));
    }

    @Override
    public void close() {
        server.close();
    }
}
