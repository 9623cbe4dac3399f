package dev.longshore.sidecar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.longshore.protocol.Mapping;
import dev.longshore.protocol.ReadRule;
import dev.longshore.spi.Column;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.NativeType;
import dev.longshore.spi.Output;
import dev.longshore.spi.Selection;
import dev.longshore.spi.TableShape;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HiddenColumnsTest {
    private static List<Output> outputs(String query, String column) {
        var mapping = Mapping.NONE.withColumns(List.of(new Mapping.Mask("*_ssn", "md5(${column})")), List.of());
        return Output.of(
                new Selection("q", "spec.tables[0]", new ReadRule(query, "", List.of(), Optional.empty()), mapping),
                new TableShape(
                        List.of(new Column(
                                column, ColumnType.of(ColumnType.Kind.TEXT), true, new NativeType("", "", ""))),
                        List.of()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select my_ssn::text as a from c",
                "select (\"MY_SSN\") as a from c",
                "select a from (select my_ssn from c) x(a)"
            })
    void aQueryThatMayShowAHiddenColumnIsRefused(String query) {
        assertThatThrownBy(() -> outputs(query, "a"))
                .isInstanceOf(LoadException.class)
                .hasMessageContaining("my_ssn");
    }

    @Test
    void aQueryThatSelectsItOrOnlyQuotesItsNameIsTaken() {
        assertThat(outputs("select my_ssn as a from c where my_ssn <> ''", "a")).hasSize(1);
        assertThat(outputs("select 'my_ssn' as a from c -- my_ssn", "a")).hasSize(1);
    }
}
