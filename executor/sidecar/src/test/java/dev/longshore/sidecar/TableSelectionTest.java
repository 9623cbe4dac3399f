package dev.longshore.sidecar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.longshore.protocol.Mapping;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.TableRef;
import dev.longshore.protocol.TableRule;
import dev.longshore.spi.Relation;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class TableSelectionTest {
    private static final List<Relation> SOURCE = List.of(
            new Relation("DIM_DAY", Relation.Kind.TABLE, List.of()),
            new Relation("DIM_DAY_OLD", Relation.Kind.TABLE, List.of()),
            new Relation("Orders", Relation.Kind.TABLE, List.of()),
            new Relation("orders", Relation.Kind.TABLE, List.of()),
            new Relation("orders_2027", Relation.Kind.PARTITION, List.of()),
            new Relation("totals", Relation.Kind.VIEW, List.of()),
            new Relation("_LONGSHORE_receipts", Relation.Kind.TABLE, List.of()));

    private static TableRule name(String name, String as) {
        return new TableRule(name, "", List.of(), as, Mode.CREATE);
    }

    private static TableRule match(String glob, String... exclude) {
        return new TableRule("", glob, List.of(exclude), "", Mode.CREATE);
    }

    private static List<TableRef> choose(TableRule... rules) {
        return TableSelection.choose(List.of(rules), Mapping.NONE, new Params(Map.of()), SOURCE);
    }

    @Test
    void globsTakeOnlyOrdinaryTables() {
        assertThat(choose(match("*")))
                .extracting(TableRef::source)
                .containsExactly("DIM_DAY", "DIM_DAY_OLD", "Orders", "orders");
    }

    @Test
    void firstRuleWinsAndNamesReachViewsAndPartitions() {
        assertThat(choose(name("orders", "sales"), match("o*"), name("totals", ""), name("orders_2027", "")))
                .containsExactly(
                        new TableRef("orders", "sales", 0),
                        new TableRef("totals", "totals", 2),
                        new TableRef("orders_2027", "orders_2027", 3));
    }

    @Test
    void anotherLetterCaseIsTakenWhereNothingMatchesAsWritten() {
        assertThat(choose(match("dim_*", "*_old"))).containsExactly(new TableRef("DIM_DAY", "DIM_DAY", 0));
        assertThat(choose(name("dim_day", ""))).containsExactly(new TableRef("DIM_DAY", "DIM_DAY", 0));
        assertThatThrownBy(() -> choose(name("ORDERS", ""))).hasMessageContaining("one of Orders, orders");
    }

    @Test
    void missingEmptyAndClashingSelectionsAreRefused() {
        assertThatThrownBy(() -> choose(match("*"), name("ordres", "")))
                .hasMessageContaining("\"ordres\" (spec.tables[1].name)");
        assertThatThrownBy(() -> choose(match("fact_*"))).hasMessageContaining("matches none");
        assertThatThrownBy(() -> choose(name("totals", "orders"), match("*")))
                .hasMessageContaining("both be loaded into \"orders\"");
        assertThatThrownBy(() -> choose(name("totals", "_longshore_x"))).hasMessageContaining("own tables");
    }

    @Test
    void globsAgreeWithRegularExpressions() {
        var random = new Random(7);
        for (int i = 0; i < 5000; i++) {
            String glob = word(random, "ab.*?");
            String name = word(random, "ab.");
            String regex = glob.replace(".", "\\.").replace("*", ".*").replace("?", ".");
            assertThat(TableSelection.matching(glob, List.of(name)).contains(name))
                    .as("%s on %s", glob, name)
                    .isEqualTo(name.matches(regex));
        }
    }

    private static String word(Random random, String alphabet) {
        return random.ints(random.nextInt(6), 0, alphabet.length())
                .mapToObj(i -> alphabet.substring(i, i + 1))
                .collect(Collectors.joining());
    }
}
