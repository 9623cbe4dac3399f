package dev.longshore.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.longshore.crds.LoadJobStatus;
import dev.longshore.crds.Phase;
import dev.longshore.crds.WriteMode;
import dev.longshore.servers.DatabaseServer;
import dev.longshore.servers.MysqlServer;
import dev.longshore.servers.Trap;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Loads a {@link Bank} from MySQL and MariaDB while it changes, over up to four connections. */
class AlignedReadersTest {
    /** @param readers the connections that read rows */
    private record Copy(long total, long doubledKeys, int readers, String message) {}

    private static final Duration BUSY = Duration.ofMillis(2);
    private static final Duration LEISURELY = Duration.ofMillis(40);

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void theBinaryLogProvesThatSeveralReadersShareAMoment(Product product) {
        DatabaseServer server = product.start(Step.Side.SOURCE);
        try (Servers servers = new Servers(product, server, server)) {
            Copy copy = load(servers, LEISURELY, source -> {});

            assertThat(copy.total()).isEqualTo(Bank.TOTAL);
            assertThat(copy.doubledKeys()).isZero();
            assertThat(copy.readers()).as(copy.message()).isGreaterThan(1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void withoutTheLogItTakesTheReadLockOrOneReader(Product product) {
        DatabaseServer server = product.start(Step.Side.TARGET);
        try (Servers servers = new Servers(product, server, server)) {
            assertThat(load(servers, BUSY, source -> {}))
                    .isEqualTo(
                            new Copy(
                                    Bank.TOTAL,
                                    0,
                                    1,
                                    "Read over 1 connection: the source can't share a snapshot, its binary log is off, and source.allowReadLock is false."));
            assertThat(load(
                            servers,
                            BUSY,
                            source -> source.put("allowReadLock", true).put("maxConnections", 2)))
                    .isEqualTo(new Copy(Bank.TOTAL, 0, 2, ""));
            servers.shop.execute(
                    "REVOKE RELOAD" + (product == Product.MYSQL ? ", FLUSH_TABLES" : "") + " ON *.* FROM CURRENT_USER");
            assertThat(load(servers, BUSY, source -> source.put("allowReadLock", true)))
                    .isEqualTo(new Copy(
                            Bank.TOTAL,
                            0,
                            3,
                            "Read over 3 connections: one more held the read lock under which they started."));

            Copy unaligned = load(servers, BUSY, source -> source.put("consistency", "PerSplit"));
            assertThat(unaligned.readers()).isGreaterThan(1);
            assertThat(unaligned.total()).isNotEqualTo(Bank.TOTAL);
        }
    }

    @Test
    void aLaneThatCannotConnectCostsAReaderAndNoRetry() {
        MysqlServer server = MysqlServer.start(MysqlServer.Flavor.MARIADB, MysqlServer.BINARY_LOG);
        try (Servers servers = new Servers(Product.MARIADB, server, server);
                Driver driver = new InProcessDriver(servers);
                Rig rig = new Rig(servers, driver, "crowded")) {
            AtomicInteger connections = new AtomicInteger();
            rig.toSource.arm(
                    sent -> sent.sql().startsWith("SET NAMES") && connections.incrementAndGet() == 2, Trap.Action.CUT);
            try (RunningJob job =
                    rig.start(servers.shop, new Rig.Load(List.of("events"), WriteMode.Create, 3, 3), spec -> {})) {
                LoadJobStatus status = job.awaitEnd();

                assertThat(status.retries()).isZero();
                assertThat(status.tables().get(0).message())
                        .startsWith("Read over 2 connections: another could not connect");
                assertThat(rig.target.checksum("events")).isEqualTo(servers.shop.checksum("events"));
            }
        }
    }

    private static Copy load(Servers servers, Duration pause, Consumer<ObjectNode> change) {
        try (Driver driver = new InProcessDriver(servers);
                Bank bank = new Bank(servers.product, servers.source, pause);
                Rig rig = new Rig(servers, driver, "bank")) {
            // Without a key, so that a doubled one shows instead of failing the load.
            rig.target.execute("CREATE TABLE accounts (id int, balance bigint)");
            Set<Thread> readers = ConcurrentHashMap.newKeySet();
            rig.toSource.observe(sent -> {
                // Each connection has a thread of its own in the proxy.
                if (Step.READ.isAt(sent)) {
                    readers.add(Thread.currentThread());
                    bank.awaitChanges(1);
                }
            });
            var load = new Rig.Load(List.of("accounts"), WriteMode.Append, 4, 4);
            try (RunningJob job =
                    rig.start(bank.database, load, spec -> change.accept(spec.withObjectProperty("source")))) {
                LoadJobStatus status = job.awaitEnd();

                assertThat(status.phase()).as(status.message()).isEqualTo(Phase.Succeeded);
                return new Copy(
                        rig.target.queryLong("SELECT sum(balance) FROM accounts"),
                        rig.target.queryLong("SELECT count(*) - count(DISTINCT id) FROM accounts"),
                        readers.size(),
                        status.tables().get(0).message());
            }
        }
    }
}
