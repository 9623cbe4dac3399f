package dev.longshore.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import org.junit.jupiter.api.Test;

class ShapingCommandTest {
    private final PostgresDatabase source =
            Load.withOrders(PostgresServer.shared(15).createDatabase(), 20_000);
    private final PostgresDatabase target = PostgresServer.shared(18).createDatabase();

    @Test
    void splitsAreTransformedTogetherAndTheirRejectsAreCounted() {
        source.execute(
                "ALTER TABLE orders ADD amount numeric DEFAULT 1.5, ADD doc jsonb DEFAULT '{\"a\": 1}'",
                "UPDATE orders SET amount = 1.555 WHERE id % 5000 = 0");
        String spec = Load.IN_SPLITS + """
                , params: {least: 101, site: "it's"}, rejects: {max: %d}, mapping: {types: [{from: numeric, to: "numeric(5,2)"}]},
                tables: [{name: orders, partitionBy: [odd], transform: [
                  "select *, id %% 2 as odd from input where id >= ${least}", "select odd, amount, doc, ${site} as site from input"]}]""";

        new Load(source, target, spec.formatted(3)).run().assertFailed("BadValue", "orders", "rejects.max", "amount");
        assertThat(target.tables()).containsExactly("_longshore_rejects");

        Load.Result result = new Load(source, target, spec.formatted(4)).run();
        result.assertSucceeded();
        assertThat(result.status().at("/progress/rejectedRows").asInt()).isEqualTo(4);
        assertThat(result.status().at("/tables/0/rejectedRows").asInt()).isEqualTo(4);
        assertThat(result.status().at("/tables/0/splits").asInt()).isGreaterThan(1);
        assertThat(result.status().path("message").asText()).contains("4 rows went to _longshore_rejects");
        assertThat(
                        target.query(
                                "SELECT count(*), sum(amount), min(site), min(doc::text), count(DISTINCT tableoid) FROM orders"))
                .containsExactly("19896|29844.00|it's|{\"a\": 1}|2");
        assertThat(
                        target.query(
                                "SELECT job_name, target_table, row_data::json ->> 'amount', row_data::json ->> 'doc' FROM _longshore_rejects"))
                .hasSize(4)
                .containsOnly("default/guest|orders|1.555|{\"a\": 1}");
    }
}
