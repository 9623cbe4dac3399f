package dev.longshore.tests.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.longshore.servers.MysqlDatabase;
import dev.longshore.servers.MysqlServer;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.tests.cluster.Cluster;
import dev.longshore.tests.cluster.ClusterSuite;
import dev.longshore.tests.cluster.Namespace;
import org.junit.jupiter.api.Test;

@ClusterSuite
class MysqlLoadTest {
    @Test
    void anIncrementalLoadIsMappedTransformedAndReadBySeveralReaders(Namespace namespace) {
        try (MysqlServer server =
                MysqlServer.start(MysqlServer.Flavor.MARIADB, MysqlServer.BINARY_LOG, Cluster.databaseHost())) {
            MysqlDatabase source = server.createDatabase();
            PostgresDatabase target = Cluster.postgres(18).createDatabase();
            source.execute(
                    "CREATE TABLE Orders (ID bigint unsigned PRIMARY KEY, paid tinyint(1), email varchar(40), buyer_ssn char(9), changed datetime)",
                    "INSERT INTO Orders SELECT seq, IF(seq = 7, 2, seq % 2), CONCAT('buyer', seq), 'secret', '2020-01-01' + INTERVAL seq MINUTE FROM seq_1_to_20000",
                    "ANALYZE TABLE Orders");
            String spec = """
                    source: {%s, maxConnections: 3}
                    target: {%s, mode: Upsert, onSchemaChange: AddColumns}
                    params: {least: 3}
                    rejects: {max: 1}
                    split: {bytesPerConnection: 100Ki, minSize: 100Ki}
                    mapping:
                      tableName: ods_${table}
                      nameCase: Lower
                      types: [{from: tinyint(1), to: boolean}]
                      columns: [{match: "*_ssn", drop: true}, {match: email, expression: "md5(${column})"}]
                      addColumns: [{value: shop, as: origin}]
                    tables:
                      - name: Orders
                        where: id >= ${least}
                        incremental: {column: changed}
                        transform: ["select *, id * 2 as twice from input"]
                    """.formatted(
                    namespace.endpoint(source.url(), source.username(), source.password()), namespace.endpoint(target));

            JsonNode first = namespace.submit("first", spec).awaitComplete();
            source.execute("INSERT INTO Orders VALUES (20001, 1, 'late', 'secret', '2021-01-01')");
            JsonNode second = namespace.submit("second", spec).awaitComplete();

            assertThat(first.at("/progress/rejectedRows").asInt()).isEqualTo(1);
            assertThat(first.at("/tables/0/connections").asInt()).isEqualTo(3);
            assertThat(first.at("/tables/0/message").asText()).isEmpty();
            assertThat(second.at("/progress/rows").asInt())
                    .as("five minutes of rows, and the new one")
                    .isEqualTo(7);
            assertThat(target.queryLong("SELECT count(*) FROM ods_orders")).isEqualTo(19_998);
            assertThat(target.query(
                            "SELECT id, paid, email = md5('late'), origin, twice FROM ods_orders WHERE id = 20001"))
                    .containsExactly("20001|t|t|shop|40002");
            assertThat(target.query("SELECT row_data FROM _longshore_rejects"))
                    .singleElement()
                    .asString()
                    .doesNotContain("secret", "buyer");
        }
    }
}
