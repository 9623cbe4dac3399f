package dev.longshore.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The privileges that docs/production.md lists are enough, and none of them can be spared. */
@Timeout(120)
class PrivilegesTest {
    private final PostgresDatabase source =
            Load.withOrders(PostgresServer.shared(18).createDatabase(), 10_000);
    private final PostgresDatabase target = PostgresServer.shared(15).createDatabase();
    private final Load.End reader = Load.End.newAccount("reader_", source);
    private final Load.End writer = Load.End.newAccount("writer_", target);

    @BeforeEach
    void leaveThePublicNothing() {
        for (PostgresDatabase database : List.of(source, target)) {
            database.execute(
                    "REVOKE ALL ON SCHEMA public FROM PUBLIC",
                    "REVOKE TEMPORARY ON DATABASE " + database.name() + " FROM PUBLIC");
        }
        source.execute(
                "GRANT USAGE ON SCHEMA public TO " + reader.username(),
                "GRANT SELECT ON orders TO " + reader.username(),
                "ALTER ROLE " + reader.username() + " SET default_transaction_read_only = on");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Create  | false |
            Create  | true  | SELECT ON orders, INSERT ON orders, SELECT ON orders_id_seq, UPDATE ON orders_id_seq
            Append  | true  | INSERT ON orders, SELECT ON orders_id_seq, UPDATE ON orders_id_seq
            Upsert  | true  | SELECT ON orders, INSERT ON orders, UPDATE ON orders, SELECT ON orders_id_seq, UPDATE ON orders_id_seq
            Replace | true  | INSERT ON orders, DELETE ON orders, SELECT ON orders_id_seq, UPDATE ON orders_id_seq
            """)
    void areExactlyEnough(String mode, boolean exists, @Nullable String onTable) {
        List<String> privileges = new ArrayList<>(List.of("USAGE ON SCHEMA public", "CREATE ON SCHEMA public"));
        if (exists) {
            target.execute("CREATE TABLE orders (id serial PRIMARY KEY, note text)");
            privileges.addAll(List.of(requireNonNull(onTable).split(", ")));
        }
        privileges.forEach(privilege -> target.execute("GRANT " + privilege + " TO " + writer.username()));
        List<String> tables = target.tables();
        Load load = new Load(reader, writer, "tables: [{name: orders, mode: " + mode + "}], " + Load.IN_SPLITS);

        for (String spared : privileges) {
            target.execute("REVOKE " + spared + " FROM " + writer.username());
            Load.Result result = load.run();
            assertThat(result.reason())
                    .as("without %s: %s", spared, result.status())
                    .isIn("PermissionDenied", "UnusableDatabase");
            assertThat(target.tables()).isEqualTo(tables);
            target.execute("GRANT " + spared + " TO " + writer.username());
        }

        load.run().assertSucceeded();
        assertThat(target.checksum("orders")).isEqualTo(source.checksum("orders"));
    }
}
