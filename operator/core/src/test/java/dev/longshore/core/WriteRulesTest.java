package dev.longshore.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.longshore.protocol.TableRule;
import dev.longshore.protocol.WriteRule;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteRulesTest {
    private static List<TableRule> rules(String tables) {
        JobSettings settings = Specs.settings(
                "n",
                "job",
                "{'source': {'url': 'jdbc:h2:mem:a'}, 'tables': [" + tables + "],"
                        + " 'target': {'url': 'jdbc:h2:mem:b', 'mode': 'Replace', 'preSql': ['a'], 'postSql': ['z']}}");
        return settings.definition(Duration.ofMinutes(1)).tables();
    }

    @Test
    void aTablesOwnStatementsTakeThePlaceOfTheTargets() {
        assertThat(rules("").get(0).write()).isEqualTo(new WriteRule(List.of(), "", List.of("a"), List.of("z")));
        assertThat(
                        rules(
                                "{'name': 't', 'mode': 'Upsert', 'keys': ['k'], 'preSql': ['b']}, {'match': '*', 'replaceWhere': 'c'}"))
                .extracting(TableRule::write)
                .containsExactly(
                        new WriteRule(List.of("k"), "", List.of("b"), List.of("z")),
                        new WriteRule(List.of(), "c", List.of("a"), List.of("z")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    'keys': ['k']                          | keys goes with mode Upsert, not Replace
                    'mode': 'Upsert', 'keys': ['k', 'k']   | keys names a column twice
                    'mode': 'Append', 'replaceWhere': 'c'  | replaceWhere goes with mode Replace, not Append
                    'replaceWhere': ''                     | replaceWhere is blank
                    'postSql': ['z', ' ']                  | postSql[1] is blank
                    """)
    void aFieldThatWouldBeIgnoredIsRefused(String fields, String complaint) {
        assertThatThrownBy(() -> rules("{'name': 't', " + fields + "}"))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("spec.tables[0]." + complaint);
    }
}
