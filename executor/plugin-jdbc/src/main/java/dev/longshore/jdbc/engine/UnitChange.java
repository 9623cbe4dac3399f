package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Changes a unit's existing tables in an order that their foreign keys allow, and so that no key's action reaches a
 * table outside the unit.
 *
 * <ol>
 *   <li>Referrers first, replaced rows are deleted. If rows that stay refer to them, the table is replaced in place
 *       instead.
 *   <li>Parents first, incoming rows are added or merged.
 *   <li>Referrers first, the tables that are replaced in place lose the rows that didn't come again.
 * </ol>
 *
 * <p>A row is deleted only if nothing that stays refers to it, whatever the key's action. Tables in a cycle take each
 * step as one group.
 */
final class UnitChange {
    private static final String CARDINALITY_VIOLATION = "21000";

    private final Database database;
    private final TargetDialect dialect;
    private final Map<String, TableChange> tables = new LinkedHashMap<>();

    UnitChange(Database database, TargetDialect dialect, List<TableChange> changes) {
        this.database = database;
        this.dialect = dialect;
        changes.forEach(change -> tables.put(dialect.foldName(change.name()), change));
    }

    void apply() throws SQLException {
        List<List<TableChange>> groups = ReferenceOrder.referrersFirst(
                tables.values(),
                table -> table.referrers.stream()
                        .flatMap(key -> owner(key).stream())
                        .toList());
        // A check that is put off could not tell which row to reject.
        database.execute(
                groups.stream().allMatch(this::sifts) ? dialect.checkConstraints() : dialect.deferConstraints());
        for (List<TableChange> group : groups) {
            step(group, () -> clear(group));
        }
        for (int i = groups.size() - 1; i >= 0; i--) {
            List<TableChange> group = groups.get(i);
            step(group, () -> write(group));
        }
        for (List<TableChange> group : groups) {
            step(group, () -> deleteLeftovers(group));
        }
        database.execute(dialect.checkConstraints());
    }

    /** In a cycle, a row could be refused only because the row that it refers to comes later. */
    private boolean sifts(List<TableChange> group) {
        TableChange table = group.get(0);
        return group.size() == 1
                && table.layout.rejects()
                && dialect.hasSavepoints()
                && table.referrers.stream()
                        .noneMatch(key -> owner(key).filter(table::equals).isPresent());
    }

    private void step(List<TableChange> group, Database.Action action) {
        database.run(doing(group), action);
    }

    private static String doing(List<TableChange> group) {
        return "publishing table " + group.stream().map(TableChange::name).collect(Collectors.joining(" with "));
    }

    /** The unit's table that has this key. */
    private Optional<TableChange> owner(ForeignKey key) {
        return key.owners().stream()
                .flatMap(name -> Stream.ofNullable(tables.get(dialect.foldName(name))))
                .findFirst();
    }

    private static List<TableChange> replacing(List<TableChange> group) {
        return group.stream().filter(table -> table.replaced.isPresent()).toList();
    }

    private void clear(List<TableChange> group) throws SQLException {
        List<TableChange> replacing = replacing(group);
        Optional<Hold> hold = hold(replacing);
        if (dialect.countsDeletedReferrers()
                && replacing.size() == 1
                && replacing.get(0).referrers.stream()
                        .anyMatch(key -> owner(key).isPresent())
                && replacing.get(0).replaceInPlace()) {
            return;
        }
        if (hold.isEmpty()) {
            delete(group, replacing);
            return;
        }
        for (TableChange table : replacing) {
            if (!table.replaceInPlace()) {
                throw hold.get()
                        .refusal("and " + table.name() + " has no unique key among the loaded columns to keep them by");
            }
            database.execute(dialect.withoutKeyActions(List.of(table.deleteUnreferred())));
        }
    }

    private void deleteLeftovers(List<TableChange> group) throws SQLException {
        List<TableChange> inPlace =
                replacing(group).stream().filter(TableChange::merges).toList();
        Optional<Hold> hold = hold(inPlace);
        if (hold.isPresent()) {
            throw hold.get().refusal("and the load doesn't bring all of those again");
        }
        delete(group, inPlace);
    }

    /** A key by which rows that stay refer to rows that go. */
    private record Hold(String table, ForeignKey key) {
        LoadException refusal(String why) {
            return new LoadException(
                    Reason.CONSTRAINT_VIOLATED,
                    "Rows of " + key.schema() + "." + key.table() + " refer to rows that would be replaced in table "
                            + table + ", " + why + "; replace both in one job, delete the referring rows in preSql,"
                            + " or use mode Upsert.");
        }
    }

    private Optional<Hold> hold(List<TableChange> deleting) throws SQLException {
        for (TableChange table : deleting) {
            for (ForeignKey key : table.referrers) {
                List<String> staying = owner(key)
                        .filter(deleting::contains)
                        // A table's conditions name it, so they don't suit a key that only a partition has.
                        .filter(owner -> dialect.foldName(owner.name()).equals(dialect.foldName(key.table())))
                        .map(TableChange::staying)
                        .orElse(List.of(TableChange.EVERY_ROW));
                if (!staying.isEmpty() && table.anyRow(table.going() + " AND " + table.referredToBy(key, staying))) {
                    return Optional.of(new Hold(table.name(), key));
                }
            }
        }
        return Optional.empty();
    }

    private void delete(List<TableChange> group, List<TableChange> deleting) throws SQLException {
        runDeletes(group, deleting);
        for (TableChange table : deleting) {
            if (dialect.canSuppressDeletes(database, table.name()) && table.anyRow(table.going())) {
                throw new LoadException(
                        Reason.CONSTRAINT_VIOLATED,
                        "A trigger or rule of table " + table.name()
                                + " keeps rows that the load replaces from being deleted; disable it for the load, or use mode Upsert.");
            }
        }
    }

    private void runDeletes(List<TableChange> group, List<TableChange> deleting) throws SQLException {
        if (deleting.isEmpty() || !dialect.checksKeysRowByRow()) {
            together(deleting.stream().map(TableChange::delete).toList());
            return;
        }
        OpenedCycle cycle = open(group);
        for (TableChange table : deleting) {
            database.execute(table.detach(cycle.withheld(table)).stream().toList());
        }
        database.execute(dialect.withoutKeyActions(cycle.referrersFirst().stream()
                .filter(deleting::contains)
                .map(TableChange::delete)
                .toList()));
    }

    private void write(List<TableChange> group) throws SQLException {
        for (TableChange table : group) {
            if (table.merges()) {
                table.requireFixedColumnsUnchanged();
                refuseCascadingUpdates(table);
            }
        }
        try {
            if (sifts(group)) {
                group.get(0).sift();
            } else if (dialect.checksKeysRowByRow()) {
                writeRowByRow(group);
            } else {
                together(group.stream()
                        .flatMap(table -> table.write(Set.of()).stream())
                        .toList());
            }
        } catch (SQLException e) {
            throw explained(group, e);
        }
    }

    private LoadException explained(List<TableChange> group, SQLException error) {
        LoadException failure = database.failure(doing(group), error);
        String hint;
        if (CARDINALITY_VIOLATION.equals(error.getSQLState()) && group.stream().anyMatch(TableChange::merges)) {
            hint = "several incoming rows have the same key, as the target compares them";
        } else if (failure.failure().reason() == Reason.CONSTRAINT_VIOLATED
                && group.stream()
                        .anyMatch(table ->
                                !table.layout.table().write().replaceWhere().isEmpty())) {
            hint = "check that every incoming row meets replaceWhere, since the other rows stay";
        } else if (failure.failure().reason() == Reason.CONSTRAINT_VIOLATED
                && group.stream()
                        .map(table -> table.layout.table())
                        .anyMatch(table -> table.mode() == Mode.APPEND
                                && table.extras().increment().isPresent())) {
            hint = "if rows change at the source after they were loaded, use mode Upsert";
        } else {
            return failure;
        }
        return new LoadException(
                Reason.CONSTRAINT_VIOLATED, failure.failure().message().replaceFirst("\\.$", "; " + hint + "."), error);
    }

    private void together(List<String> statements) throws SQLException {
        database.execute(statements.size() <= 1 ? statements : dialect.checkedTogether(statements));
    }

    private void refuseCascadingUpdates(TableChange table) throws SQLException {
        for (ForeignKey key : table.referrers) {
            Optional<String> changing =
                    key.actsOnUpdate() && !endsInUnit(key) ? table.changing(key.parentColumns()) : Optional.empty();
            if (changing.isEmpty()) {
                continue;
            }
            dialect.keepWritersOut(database, List.of(table.name()));
            if (table.anyRow(changing.get() + " AND " + table.referredToBy(key, List.of(TableChange.EVERY_ROW)))) {
                throw new LoadException(
                        Reason.CONSTRAINT_VIOLATED,
                        "Updating (" + String.join(", ", key.parentColumns()) + ") in table " + table.name()
                                + " would change rows of " + key.schema() + "." + key.table()
                                + " through a foreign key's ON UPDATE action; load both in one job, or merge by those columns.");
            }
        }
    }

    /** Whether the key's action changes a table of the unit, and sets off no other key's. */
    private boolean endsInUnit(ForeignKey key) {
        return owner(key)
                .filter(owner -> owner.referrers.stream()
                        .noneMatch(next ->
                                next.actsOnUpdate() && !Collections.disjoint(next.parentColumns(), key.columns())))
                .isPresent();
    }

    /** A cycle whose keys are NULL for a while where they may be, which leaves an order. */
    private record OpenedCycle(List<TableChange> referrersFirst, Map<TableChange, Set<String>> withheld) {
        Set<String> withheld(TableChange table) {
            return withheld.getOrDefault(table, Set.of());
        }
    }

    private OpenedCycle open(List<TableChange> group) throws SQLException {
        Map<TableChange, Set<String>> withheld = new HashMap<>();
        Map<TableChange, List<TableChange>> referrers = new HashMap<>();
        for (TableChange table : group) {
            for (ForeignKey key : table.referrers) {
                TableChange owner = owner(key).filter(group::contains).orElse(null);
                if (owner == null) {
                    continue;
                }
                List<String> columns = owner.rowKey()
                        .map(rowKey -> owner.withholdable(key, rowKey))
                        .orElse(List.of());
                withheld.computeIfAbsent(owner, unused -> new TreeSet<>()).addAll(columns);
                if (columns.isEmpty()) {
                    referrers
                            .computeIfAbsent(table, unused -> new ArrayList<>())
                            .add(owner);
                }
            }
        }
        return new OpenedCycle(
                ReferenceOrder.referrersFirst(group, table -> referrers.getOrDefault(table, List.of())).stream()
                        .flatMap(List::stream)
                        .toList(),
                withheld);
    }

    private void writeRowByRow(List<TableChange> group) throws SQLException {
        OpenedCycle cycle = open(group);
        for (int i = group.size() - 1; i >= 0; i--) {
            TableChange table = cycle.referrersFirst().get(i);
            database.execute(table.write(cycle.withheld(table)));
        }
        for (TableChange table : group) {
            if (!cycle.withheld(table).isEmpty()) {
                database.execute(table.fillIn(table.rowKey().orElseThrow(), cycle.withheld(table)));
            }
        }
    }
}
