package dev.longshore.servers;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MysqlServerTest {
    @ParameterizedTest
    @EnumSource
    void aChecksumIgnoresOrderAndSeesEveryValue(MysqlServer.Flavor flavor) {
        MysqlDatabase database = MysqlServer.shared(flavor).createDatabase();
        database.execute(
                "CREATE TABLE a (id int, note text); INSERT INTO a VALUES (1, 'x'), (2, NULL)",
                "CREATE TABLE b (id int, note text); INSERT INTO b VALUES (2, NULL), (1, 'x')",
                "CREATE TABLE c (id int, note text); INSERT INTO c VALUES (1, 'x'), (2, '')");

        assertThat(database.tables()).containsExactly("a", "b", "c");
        assertThat(database.checksum("a")).isEqualTo(database.checksum("b")).isNotEqualTo(database.checksum("c"));
        assertThat(database.queryOne("SELECT VERSION()").contains("MariaDB"))
                .isEqualTo(flavor == MysqlServer.Flavor.MARIADB);
    }
}
