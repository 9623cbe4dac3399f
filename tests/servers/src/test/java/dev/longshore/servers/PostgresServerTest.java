package dev.longshore.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.DriverManager;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresServerTest {
    @ParameterizedTest
    @ValueSource(ints = {15, 18})
    void keepsItsDataAndSettingsAcrossARestart(int version) {
        try (PostgresServer server = PostgresServer.start(version, Map.of("max_connections", "17"))) {
            PostgresDatabase database = server.createDatabase();
            database.pgbench("--initialize", "--init-steps=t");
            server.restart();

            assertThat(database.queryOne("SHOW server_version")).startsWith(version + ".");
            assertThat(database.queryLong("SHOW max_connections")).isEqualTo(17);
            assertThat(database.tables()).contains("pgbench_accounts");
            assertThatThrownBy(() -> DriverManager.getConnection(database.url(), database.username(), "wrong"))
                    .hasMessageContaining("password authentication failed");
            assertThat(server.log()).contains("password authentication failed");
        }
    }

    @Test
    void checksumIgnoresRowOrderAndNothingElse() {
        PostgresDatabase database = PostgresServer.shared(15).createDatabase();
        database.execute(
                "CREATE TABLE original AS VALUES (1, ''), (2, 'b')",
                "CREATE TABLE reordered AS VALUES (2, 'b'), (1, '')",
                "CREATE TABLE nulled AS VALUES (1, NULL), (2, 'b')");

        assertThat(database.checksum("original"))
                .isEqualTo(database.checksum("reordered"))
                .isNotEqualTo(database.checksum("nulled"));
    }
}
