package dev.longshore.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.servers.PostgresDatabase;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(120)
class TablesCommandTest {
    @TempDir
    Path folder;

    private TestSource shop(TestSource.Kind kind) throws SQLException {
        return kind.create(folder)
                .execute(
                        "CREATE TABLE people (id INT PRIMARY KEY, \"Email\" VARCHAR(40), \"Tax_SSN\" VARCHAR(11), city VARCHAR(20), score INT)",
                        "INSERT INTO people VALUES (1, 'Ann@x.org', '111', 'Oslo', 10), (2, 'Bo@x.org', '222', 'O''Fallon', 20), (3, NULL, NULL, 'Oslo', 30)",
                        "CREATE TABLE visits (person INT NOT NULL, place VARCHAR(20) NOT NULL, PRIMARY KEY (person, place))",
                        "INSERT INTO visits VALUES (1, 'Rome')");
    }

    @ParameterizedTest
    @EnumSource
    void rowsAndColumnsAreChosenComputedAndRenamed(TestSource.Kind kind) throws Exception {
        TestSource source = shop(kind);
        source.load("""
                params: {city: "O'Fallon", least: 20, env: prod, fresh: true}
                tables:
                  - name: people
                    as: picked_${env}
                    where: "city = ${city} or score > ${least} -- a comment"
                    columns:
                      - {name: SCORE, as: points, type: "numeric(6,1)"}
                      - {name: id, as: person}
                      - {value: "it's ${env}\\\\", as: label}
                      - {value: 7, as: batch}
                      - {value: 1.50, as: rate}
                      - {value: true, as: live}
                      - {value: "007", as: agent}
                      - {value: "${least}", as: tag, type: text}
                      - {value: "${fresh}", as: fresh}
                      - {expression: "people.score * 2", as: twice, type: bigint}
                  - {name: people, as: keyless, columns: [{name: city}]}
                  - query: "select p.id, v.place from people p left join visits v on v.person = p.id;"
                    as: trips
                    where: "id < 3"
                  - {match: "*"}
                mapping: {tableName: "ods_${table}", nameCase: Upper, types: [{from: "CHARACTER VARYING (2?)", to: text}]}
                """);

        assertThat(source.target().tables()).containsExactlyInAnyOrder("picked_prod", "keyless", "trips", "ODS_VISITS");
        assertThat(source.columns("picked_prod"))
                .startsWith("points numeric(6,1)")
                .endsWith(
                        "label text",
                        "batch bigint",
                        "rate numeric",
                        "live boolean",
                        "agent text",
                        "tag text",
                        "fresh boolean",
                        "twice bigint");
        assertThat(source.target().query("TABLE picked_prod ORDER BY person"))
                .containsExactly("20.0|2|it's prod\\|7|1.50|t|007|20|t|40", "30.0|3|it's prod\\|7|1.50|t|007|20|t|60");
        assertThat(source.key("picked_prod")).containsExactly("PRIMARY KEY (person)");
        assertThat(source.columns("keyless")).containsExactly("CITY text");
        assertThat(source.key("keyless")).isEmpty();
        assertThat(source.target().query("SELECT \"ID\", \"PLACE\" FROM trips ORDER BY 1"))
                .containsExactly("1|Rome", "2|null");
        assertThat(source.key("ODS_VISITS")).containsExactly("PRIMARY KEY (\"PERSON\", \"PLACE\")");
    }

    @ParameterizedTest
    @EnumSource
    void maskedValuesStayAtTheSourceHoweverTheyAreAskedFor(TestSource.Kind kind) throws Exception {
        TestSource source = shop(kind);
        String email = kind.isMysql() ? "email" : "\"Email\"";
        String mapping = """
                mapping:
                  nameCase: Lower
                  columns: [{match: "*_ssn", drop: true}, {match: EMAIL, expression: "substr(${column}, 1, 1)"}, {match: place, drop: true}]
                  addColumns: [{value: "${table}", as: origin}]
                """;
        source.load(mapping + """
                tables:
                  - {name: people}
                  - {name: people, as: named, columns: [{name: email, as: contact}, {name: tax_ssn}]}
                  - {name: people, as: computed, where: '%1$s like ''Bo@%%''', columns: [{expression: 'lower(%1$s)', as: low}]}
                  - {query: "select * from people", as: queried}
                  - {query: 'select id, m contact from (select id, p.%1$s as m from people p) q', as: renamed}
                  - {name: visits}
                """.formatted(email));

        PostgresDatabase target = source.target();
        assertThat(target.query("TABLE people ORDER BY id"))
                .containsExactly("1|A|Oslo|10|people", "2|B|O'Fallon|20|people", "3|null|Oslo|30|people");
        assertThat(target.query("TABLE named ORDER BY 1")).containsExactly("A|people", "B|people", "null|people");
        assertThat(target.query("TABLE computed")).containsExactly("b|people");
        assertThat(target.query("TABLE queried ORDER BY id")).startsWith("1|A|Oslo|10|queried");
        assertThat(target.query("TABLE renamed ORDER BY id")).startsWith("1|A|renamed");
        assertThat(source.key("people")).hasSize(1);
        assertThat(source.key("visits")).isEmpty();
        assertThat(source.invoke(
                                "run",
                                mapping
                                        + "tables: [{name: people, as: p, columns: [{expression: '%s', as: x}]}]"
                                                .formatted(kind.isMysql() ? "Tax_SSN" : "\"Tax_SSN\""))
                        .error(2))
                .contains("spec.tables[0].columns[0].expression");
        assertThat(source.invoke(
                                "run",
                                mapping + "tables: [{as: q, query: 'select %1$s, %1$s from people'}]".formatted(email))
                        .error(2))
                .contains("spec.tables[0].query");
    }

    @ParameterizedTest
    @EnumSource
    void wrongSqlIsRefusedByItsFieldAndChangesNothing(TestSource.Kind kind) throws Exception {
        TestSource source = shop(kind);
        Map<String, String> refusals = Map.of(
                "{name: people, where: '%s > 1'}".formatted(kind.isMysql() ? "scor" : "\"scor\""),
                "spec.tables[1].where",
                "{name: people, where: '1 = 1) or (1 = 1'}",
                "spec.tables[1].where has parentheses",
                "{name: people, where: '1 = 1; delete from people'}",
                "spec.tables[1].where goes on after a semicolon",
                "{query: 'delete from people returning id', as: q}",
                "spec.tables[1].query",
                "{query: 'select * from old table (update people set score = 0)', as: q}",
                "spec.tables[1].query",
                "{query: 'select * from peeple', as: q}",
                "spec.tables[1].query",
                "{name: people, columns: [{expression: 'count(*)', as: n}]}",
                "spec.tables[1].columns[0].expression sums up");
        refusals.forEach((entry, message) -> assertThat(source.invoke("run", "tables: [{name: visits}, " + entry + "]")
                        .error(2))
                .as(entry)
                .contains(message));
        assertThat(source.target().tables()).isEmpty();

        source.load("tables: [{name: people, columns: [{name: score}]}]");
        assertThat(source.target().queryLong("SELECT sum(score) FROM people")).isEqualTo(60);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tables: [{name: people, as: "p_${day}"}]                              | 2 | spec.tables[0].as names ${day}
            tables: [{name: people, where: "city = ${day}"}]                      | 2 | spec.tables[0].where names ${day}
            mapping: {addColumns: [{value: "${day}", as: d}]}                     | 2 | spec.mapping.addColumns[0].value names ${day}
            mapping: {tableName: everything}                                      | 2 | both be loaded into "everything"
            tables: [{name: people, columns: [{name: id}, {name: city, as: id}]}] | 1 | column id and column city would both be named id
            tables: [{name: people, columns: [{name: cty}]}]                      | 1 | no such column as cty; correct spec.tables[0].columns[0].name
            mapping: {columns: [{match: "*", drop: true}]}                        | 1 | drops all of its columns
            tables: [{name: people, where: ""}]                                   | 2 | spec.tables[0].where is blank
            tables: [{query: select 1}]                                           | 2 | spec.tables[0].query needs as
            tables: [{name: people, columns: [{value: 1}]}]                       | 2 | spec.tables[0].columns[0] needs as
            mapping: {columns: [{match: id}]}                                     | 2 | spec.mapping.columns[0] needs either
            params: {table: x}                                                    | 2 | spec.params.table
            """)
    void aWrongRuleIsNamed(String spec, int status, String message) throws SQLException {
        TestSource source = shop(TestSource.Kind.SQLITE);
        assertThat(source.invoke("run", spec).error(status)).contains(message);
        assertThat(source.target().tables()).isEmpty();
    }

    @Test
    void thePlanShowsTheSourcesSql() throws SQLException {
        Invocation plan = shop(TestSource.Kind.POSTGRES).invoke("plan", """
                params: {city: Oslo}
                tables: [{name: people, where: "city = ${city}", columns: [{name: id}, {name: Email}]}]
                mapping: {columns: [{match: email, expression: "md5(${column})"}]}
                """);
        assertThat(plan.out())
                .containsIgnoringWhitespaces(
                        "/* source */ SELECT \"id\", (md5(\"Email\")) FROM \"public\".\"people\" WHERE (city = E'Oslo')");
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "SQLITE"})
    void invalidDatesAndNulBytesFailUnlessARuleSaysOtherwise(TestSource.Kind kind) throws Exception {
        TestSource source = kind.create(folder)
                .execute(
                        "CREATE TABLE days (id INT PRIMARY KEY, d DATE NOT NULL, t DATETIME)",
                        "INSERT INTO days VALUES (1, '0000-00-00', '0000-00-00 00:00:00'), (2, '2027-01-02', '2027-01-00 10:00:00')",
                        "CREATE TABLE notes (id INT PRIMARY KEY, note TEXT)",
                        "INSERT INTO notes VALUES (1, concat('a', char(0), 'é'))");
        assertThat(source.invoke("run", "tables: [{name: days}]").error(1)).contains("column d, row 1");
        assertThat(source.invoke("run", "tables: [{name: notes}]").error(1)).contains("column note, row 1");

        source.load("mapping: {invalidDates: SetNull, nulBytes: Strip}");
        assertThat(source.target().query("TABLE days ORDER BY id")).containsExactly("1|null|null", "2|2027-01-02|null");
        assertThat(source.target().query("TABLE notes")).containsExactly("1|aé");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void onlyWhatEveryReaderSeesAlikeIsSplit(TestSource.Kind kind) throws Exception {
        String numbers = kind.isMysql() ? "seq_1_to_8000" : "generate_series(1, 8000) seq";
        String random = kind.isMysql() ? "rand()" : "random()";
        TestSource source = kind.create(folder)
                .execute(
                        "CREATE TABLE orders (id INT PRIMARY KEY, route INT, note VARCHAR(40), card INT)",
                        "INSERT INTO orders SELECT seq, nullif(seq % 700, 0), md5(concat(seq)), seq FROM " + numbers,
                        "CREATE VIEW some_orders AS SELECT id FROM orders ORDER BY " + random + " LIMIT 4000",
                        kind.isMysql() ? "ANALYZE TABLE orders" : "ANALYZE orders");
        String spec = """
                split: {bytesPerConnection: 16Ki, minSize: 4Ki, maxSize: 32Ki}
                mapping: {columns: [{match: card, expression: "0"}]}
                tables:
                  - {name: orders, as: filtered, where: "route < 100 or route >= 600 or route is null"}
                  - {name: orders, as: unloaded, columns: [{name: note}, {expression: now(), as: at}], split: {strategy: Count, column: route}}
                  - {query: "select id, route, upper(note) as note from orders where id > 1000", as: queried, split: {column: route}}
                  - {name: orders, as: timed, where: "now() is not null"}
                  - {query: "select id, note, %s as luck from orders", as: lucky, split: {column: luck}}
                  - {name: orders, as: drawn, where: "id in (select id from some_orders)"}
                  - {name: orders, as: numbered, columns: [{name: note}, {expression: "row_number() over ()", as: n}]}
                  - {name: orders, as: hidden, split: {strategy: Count, column: card}}
                """.formatted(random);

        Map<String, String> why = source.plan(spec);
        Stream.of("filtered", "unloaded", "queried")
                .forEach(table -> assertThat(why.get(table)).contains("splits by"));
        Map.of(
                        "timed",
                        "now()",
                        "lucky",
                        random,
                        "drawn",
                        "LIMIT",
                        "numbered",
                        "window function",
                        "hidden",
                        "hides card")
                .forEach((table, cause) -> assertThat(why.get(table)).contains("one reader", cause));

        source.load(spec);
        Map.of(
                        "filtered",
                        2299,
                        "unloaded",
                        8000,
                        "queried",
                        7000,
                        "timed",
                        8000,
                        "lucky",
                        8000,
                        "drawn",
                        4000,
                        "hidden",
                        8000)
                .forEach((table, rows) -> assertThat(
                                source.target().queryOne("SELECT count(*), count(DISTINCT note) FROM " + table))
                        .as(table)
                        .isEqualTo(rows + "|" + rows));
        assertThat(source.target().queryLong("SELECT count(DISTINCT n) FROM numbered"))
                .isEqualTo(8000);
    }

    @Test
    void sqlFindsNamesInTheSourcesSchemaAndCarriesItsOwnTypes() throws Exception {
        TestSource source = TestSource.Kind.POSTGRES
                .create(folder)
                .execute(
                        "CREATE TABLE t AS SELECT 0 AS id",
                        "CREATE SCHEMA sales",
                        "CREATE TYPE sales.mood AS ENUM ('sad', 'glad')",
                        "CREATE TABLE sales.t AS SELECT 1 AS id, '{sad}'::sales.mood[] AS moods");
        source.load("""
            tables:
              - {query: "table t", as: q}
              - {name: t, where: "id in (select id from t)", columns: [{expression: "moods || 'glad'::mood", as: more}, {name: moods}]}
            """, "sales");
        assertThat(source.target().query("TABLE q")).containsExactly("1|{sad}");
        assertThat(source.target().query("TABLE t")).containsExactly("{sad,glad}|{sad}");
    }
}
