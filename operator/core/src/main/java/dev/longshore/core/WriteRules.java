package dev.longshore.core;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.crds.TableSpec;
import dev.longshore.crds.TargetSpec;
import dev.longshore.crds.WriteMode;
import dev.longshore.protocol.WriteRule;
import java.util.List;
import java.util.Set;

/** Checks the fields that go with a mode. What the SQL means is the target's to check. */
final class WriteRules {
    private WriteRules() {}

    static WriteRule of(TargetSpec target) {
        return new WriteRule(
                List.of(),
                "",
                statements("spec.target.preSql", target.preSql()),
                statements("spec.target.postSql", target.postSql()));
    }

    static WriteRule of(String field, TableSpec table, WriteMode mode, WriteRule usual) {
        List<String> keys = table.keys();
        Fields.check(keys.isEmpty() || mode == WriteMode.Upsert, field + ".keys", "goes with mode Upsert, not " + mode);
        Fields.within("The number of entries in " + field + ".keys", keys.size(), 0, TableSpec.MAX_KEYS);
        keys.forEach(key -> Fields.within("The length of a name in " + field + ".keys", key.length(), 1, 256));
        Fields.check(Set.copyOf(keys).size() == keys.size(), field + ".keys", "names a column twice");
        // An empty one, as from a template's missing value, must not come to mean every row.
        if (table.replaceWhere() != null) {
            Fields.check(mode == WriteMode.Replace, field + ".replaceWhere", "goes with mode Replace, not " + mode);
            checkSql(field + ".replaceWhere", table.replaceWhere());
        }
        return new WriteRule(
                keys,
                requireNonNullElse(table.replaceWhere(), ""),
                table.preSql().isEmpty() ? usual.preSql() : statements(field + ".preSql", table.preSql()),
                table.postSql().isEmpty() ? usual.postSql() : statements(field + ".postSql", table.postSql()));
    }

    private static List<String> statements(String field, List<String> statements) {
        Fields.within("The number of entries in " + field, statements.size(), 0, TargetSpec.MAX_STATEMENTS);
        for (int i = 0; i < statements.size(); i++) {
            checkSql(field + "[" + i + "]", statements.get(i));
        }
        return statements;
    }

    private static void checkSql(String field, String sql) {
        Fields.check(!sql.isBlank(), field, "is blank; write SQL there or remove it");
        Fields.within("The length of " + field, sql.length(), 1, TargetSpec.MAX_SQL_CHARACTERS);
    }
}
