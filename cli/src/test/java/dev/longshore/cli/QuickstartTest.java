package dev.longshore.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.servers.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QuickstartTest {
    @TempDir
    Path folder;

    private String manifest() throws IOException {
        return Files.readString(Checkout.file("deploy/examples/quickstart.yaml"))
                .replace("sqlite:quickstart.db", "sqlite:" + folder.resolve("quickstart.db"));
    }

    private String query(String sql) throws SQLException {
        try (var connection = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("quickstart.db"));
                var statement = connection.createStatement();
                var rows = statement.executeQuery(sql)) {
            rows.next();
            return rows.getString(1);
        }
    }

    @Test
    void loadsTheShopAndCanBeRunAgain() throws IOException, SQLException {
        for (int i = 0; i < 2; i++) {
            Invocation run = Invocation.of(manifest(), "run", "-f", "-");

            assertThat(run.status()).as(run.err()).isZero();
            assertThat(run.out()).startsWith("""
                    TABLE            RESULT    ROWS
                    customers     Succeeded     200
                    order_items   Succeeded   3,000
                    orders        Succeeded   1,000
                    products      Succeeded      50
                    """);
            assertThat(query("select count(*) || ' ' || sum(quantity) from order_items"))
                    .isEqualTo("3000 7500");
            assertThat(query("select name || ' ' || country || ' ' || joined from customers where id = 7"))
                    .isEqualTo("Customer 7 IN 2024-01-08");
            assertThat(query("select count(*) from sqlite_master where type = 'table'"))
                    .isEqualTo("4");
        }
    }

    @Test
    void createRefusesWhatAnEarlierRunLoaded() throws IOException {
        String create = manifest().replace("mode: Replace", "mode: Create");
        assertThat(Invocation.of(create, "run", "-f", "-").status()).isZero();

        Invocation again = Invocation.of(create, "run", "-f", "-", "-o", "json");
        assertThat(again.error(1)).contains("4 of 4 tables failed");
        assertThat(again.json().at("/status/reason").asText()).isEqualTo("TargetNotEmpty");
    }

    @Test
    void planShowsStatementsAndCreatesNoTable() throws IOException, SQLException {
        Invocation plan = Invocation.of(manifest(), "plan", "-f", "-");
        assertThat(plan.status()).as(plan.err()).isZero();
        assertThat(plan.out()).containsIgnoringCase("create table").contains("4 tables would load");
        assertThat(query("select count(*) from sqlite_master")).isEqualTo("0");
    }
}
