package dev.longshore.sidecar;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.protocol.Mapping;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeRulesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TINYINT(1)               | tinyint(1)                        | true
            tinyint(1)               | tinyint(4)                        | false
            int                      | integer                           | true
            integer                  | int(11)                           | true
            int                      | int(10) unsigned                  | false
            integer unsigned         | int(10) unsigned                  | true
            int                      | integer[]                         | false
            int                      | interval                          | false
            int4[]                   | integer[]                         | true
            varchar(*)               | character varying(20)             | true
            character  varying       | varchar(20) CHARACTER SET latin1  | true
            char                     | character varying(20)             | false
            decimal (12, 2)          | numeric(12,2)                     | true
            timestamptz(3)           | timestamp(3) with time zone       | true
            timestamp                | timestamp(3) with time zone       | false
            timestamp                | timestamp without time zone       | true
            enum                     | enum('a (b)','c')                 | true
            *text                    | mediumtext                        | true
            """)
    void aRuleMatchesAnySpellingOfItsTypeAndNoOtherType(String from, String declared, boolean matches) {
        assertThat(TypeRules.apply(List.of(new Mapping.TypeRule(from, "other")), declared)
                        .isPresent())
                .isEqualTo(matches);
    }
}
