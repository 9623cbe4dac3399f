package dev.longshore.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.servers.MysqlDatabase;
import dev.longshore.servers.MysqlServer;
import dev.longshore.servers.PostgresDatabase;
import dev.longshore.servers.PostgresServer;
import dev.longshore.servers.ServerDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A whole schema goes from MySQL to PostgreSQL and back, with manifests that name nothing but the two ends. */
final class RoundTripTest {
    private static final List<String> TABLES =
            List.of("log book", "passengers", "ports", "routes", "sailings", "ships", "staff", "tickets", "wrecks");

    @ParameterizedTest
    @EnumSource(MysqlServer.Flavor.class)
    void everyRowComesBackEqual(MysqlServer.Flavor flavor) throws IOException, SQLException {
        String schema;
        try (InputStream sql = RoundTripTest.class.getResourceAsStream("ferries.sql")) {
            schema = new String(sql.readAllBytes(), UTF_8);
        }
        MysqlDatabase original = MysqlServer.shared(flavor).createDatabase();
        original.execute(schema);
        PostgresDatabase between = PostgresServer.shared(18).createDatabase();
        MysqlDatabase created = MysqlServer.shared(flavor).createDatabase();
        MysqlDatabase prepared = MysqlServer.shared(flavor).createDatabase();
        prepared.execute(schema.substring(0, schema.indexOf("INSERT INTO")));

        load(original, between);
        load(between, created);
        load(between, prepared);

        for (String table : TABLES) {
            assertThat(rows(created, table)).as(table).containsExactlyInAnyOrderElementsOf(rows(original, table));
            assertThat(rows(prepared, table)).as(table).containsExactlyInAnyOrderElementsOf(rows(original, table));
        }
        for (String view : List.of("takings", "timetable")) {
            assertThat(rows(prepared, view))
                    .as(view)
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(rows(original, view));
        }
    }

    private static void load(ServerDatabase source, ServerDatabase target) {
        Invocation run = Invocation.of(
                """
                apiVersion: v1
                kind: Secret
                metadata: {name: reader}
                stringData: {username: "%s", password: "%s"}
                ---
                apiVersion: v1
                kind: Secret
                metadata: {name: writer}
                stringData: {username: "%s", password: "%s"}
                ---
                apiVersion: longshore.dev/v1
                kind: LoadJob
                metadata: {name: ferries}
                spec:
                  source: {url: "%s", secretRef: {name: reader}}
                  target: {url: "%s", secretRef: {name: writer}}
                """.formatted(
                                source.username(),
                                source.password(),
                                target.username(),
                                target.password(),
                                source.url(),
                                target.url()),
                "run",
                "-f",
                "-");
        assertThat(run.status()).as(run.out() + run.err()).isZero();
    }

    /** Each value in a form that doesn't depend on how wide its column is. */
    private static List<List<String>> rows(MysqlDatabase database, String table) throws SQLException {
        List<String> values = database.query("""
                SELECT CONCAT(REPLACE(CASE
                  WHEN DATA_TYPE IN ('float', 'double') THEN 'CAST(? AS DOUBLE)' WHEN DATA_TYPE = 'time' THEN 'CAST(? AS TIME(6))'
                  WHEN DATA_TYPE IN ('datetime', 'timestamp') THEN 'CAST(? AS DATETIME(6))' WHEN DATA_TYPE = 'bit' THEN '? + 0'
                  WHEN DATA_TYPE REGEXP 'blob|binary' THEN 'HEX(?)' ELSE '?' END, '?', CONCAT('`', COLUMN_NAME, '`')))
                FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = '%s' ORDER BY ORDINAL_POSITION""".formatted(table));
        List<List<String>> rows = new ArrayList<>();
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT "
                        + values.stream().map(value -> "QUOTE(" + value + ")").collect(Collectors.joining(", "))
                        + " FROM `" + table + "`")) {
            while (row.next()) {
                List<String> texts = new ArrayList<>();
                for (int i = 1; i <= values.size(); i++) {
                    texts.add(row.getString(i));
                }
                rows.add(texts);
            }
        }
        return rows;
    }
}
