package dev.longshore.tests.cluster;

import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import java.time.Duration;

/**
 * A target in which every new copy of pgbench_accounts, staging included, pauses at each 10,000th row and notes who wrote
 * it. A load then lasts long enough to be watched or disturbed on a machine of any speed.
 */
public record SlowTarget(PostgresDatabase database) {
    public static SlowTarget create(PostgresServer server, Duration pause) {
        PostgresDatabase database = server.createDatabase();
        database.execute("""
                CREATE SCHEMA probe;
                CREATE TABLE probe.writers (address inet);
                CREATE FUNCTION probe.pause() RETURNS trigger LANGUAGE plpgsql AS $$
                BEGIN
                  INSERT INTO probe.writers VALUES (inet_client_addr());
                  PERFORM pg_sleep(%d / 1000.0);
                  RETURN NEW;
                END $$;
                CREATE FUNCTION probe.attach() RETURNS event_trigger LANGUAGE plpgsql AS $$
                DECLARE created regclass;
                BEGIN
                  FOR created IN SELECT DISTINCT objid FROM pg_event_trigger_ddl_commands()
                      JOIN pg_attribute ON attrelid = objid WHERE object_type = 'table' AND attname = 'abalance' LOOP
                    EXECUTE 'CREATE OR REPLACE TRIGGER pause BEFORE INSERT ON ' || created
                      || ' FOR EACH ROW WHEN (mod(NEW.aid, 10000) = 0) EXECUTE FUNCTION probe.pause()';
                  END LOOP;
                END $$;
                CREATE EVENT TRIGGER attach ON ddl_command_end WHEN TAG IN ('CREATE TABLE')
                  EXECUTE FUNCTION probe.attach();
                """.formatted(pause.toMillis()));
        return new SlowTarget(database);
    }

    /** How many client addresses have committed rows. */
    public long writers() {
        return database.queryLong("SELECT count(DISTINCT address) FROM probe.writers");
    }
}
