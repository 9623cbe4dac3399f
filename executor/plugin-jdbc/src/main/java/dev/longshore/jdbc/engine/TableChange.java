package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a publishing transaction does to one existing table. Conditions are SQL on the table under its own name.
 * {@link UnitChange} says in which order.
 */
final class TableChange {
    static final String EVERY_ROW = "1 = 1";

    final Layout layout;

    /** The condition on the rows that are replaced; empty if all stay. */
    final Optional<String> replaced;

    final List<ForeignKey> referrers;

    private final Database database;
    private final TargetDialect dialect;
    private final TableStatements statements;
    private final RowMover.Move move;
    private final String from;

    /** Present if incoming rows update those with their key. */
    private Optional<UniqueKey> mergeKey = Optional.empty();

    private List<String> fixed = List.of();
    private List<String> reset = List.of();

    TableChange(
            Database database,
            TargetDialect dialect,
            RowMover.Move move,
            Optional<String> replaced,
            List<ForeignKey> referrers) {
        this.database = database;
        this.dialect = dialect;
        this.statements = new TableStatements(database, dialect);
        this.move = move;
        this.from = database.qualify(move.rows());
        this.layout = move.layout();
        this.replaced = replaced;
        this.referrers = referrers;
    }

    String name() {
        return layout.name();
    }

    boolean merges() {
        return mergeKey.isPresent();
    }

    void mergeBy(UniqueKey key) throws SQLException {
        new MergeKeys(database, dialect).requireDistinct(move.rows(), layout, key);
        mergeKey = Optional.of(key);
        fixed = dialect.fixedColumns(database, name());
    }

    /**
     * Turns the replacement into a merge by a key, after which only the rows that didn't come again are deleted.
     * Returns false if no key suits.
     */
    boolean replaceInPlace() throws SQLException {
        List<UniqueKey> indexes = dialect.uniqueKeys(database, name());
        Optional<UniqueKey> key = indexes.stream()
                .filter(index -> index.columns().stream().allMatch(layout::loads))
                .filter(index -> isReferredTo(index) || index.has(layout.sourceKey()))
                .min(Comparator.comparing(
                                (UniqueKey index) -> index.columns().stream().anyMatch(layout::mayBeNull))
                        .thenComparing(index -> !isReferredTo(index))
                        .thenComparing(index -> !index.primary()));
        if (key.isEmpty()) {
            return false;
        }
        mergeBy(key.get());
        // A kept row is to look like a new one, except in what identifies it.
        Set<String> kept = new HashSet<>(fixed);
        indexes.forEach(index -> kept.addAll(index.columns()));
        referrers.forEach(referrer -> kept.addAll(referrer.parentColumns()));
        reset = targetColumns(column -> column.filling() != TargetColumn.Filling.GENERATED).stream()
                .filter(column -> !layout.loads(column) && !kept.contains(column))
                .toList();
        if (!replacesAll() && anyRow(comesAgain() + " AND " + staysUntouched())) {
            throw RowMover.outsideReplaceWhere(name(), "has the key of a row that doesn't meet");
        }
        return true;
    }

    private boolean isReferredTo(UniqueKey index) {
        return referrers.stream().anyMatch(referrer -> index.has(referrer.parentColumns()));
    }

    private List<String> targetColumns(Predicate<TargetColumn> test) throws SQLException {
        return dialect.existingColumns(database, name()).orElse(List.of()).stream()
                .filter(test)
                .map(TargetColumn::name)
                .toList();
    }

    private boolean replacesAll() {
        return replaced.filter(EVERY_ROW::equals).isPresent();
    }

    private String staysUntouched() {
        return "CASE WHEN " + replaced.orElseThrow() + " THEN 1 ELSE 0 END = 0";
    }

    private List<String> key() {
        return mergeKey.orElseThrow().columns();
    }

    private String comesAgain() {
        return matchesIncoming(key());
    }

    private String matchesIncoming(List<String> columns) {
        return among(columns, statements.incoming(from, layout, columns), columns);
    }

    private String among(List<String> columns, String query, List<String> queryColumns) {
        return dialect.among(
                columns.stream()
                        .map(column -> database.quote(name()) + "." + database.quote(column))
                        .toList(),
                query,
                queryColumns.stream().map(database::quote).toList());
    }

    /** The condition on the rows that are deleted. */
    String going() {
        return merges() ? replaced.orElseThrow() + " AND NOT (" + comesAgain() + ")" : replaced.orElseThrow();
    }

    /** Conditions that together take the rows which aren't deleted. Kept apart, so that each can be a join. */
    List<String> staying() {
        List<String> conditions = new ArrayList<>();
        if (merges()) {
            conditions.add(comesAgain());
        }
        if (!replacesAll()) {
            conditions.add(staysUntouched());
        }
        return conditions;
    }

    /** @param referringRows conditions on the referrer's rows, of which one must hold */
    String referredToBy(ForeignKey referrer, List<String> referringRows) {
        String query = referringRows.stream()
                .map(condition -> "SELECT " + database.quoteAll(referrer.columns().stream()) + " FROM "
                        + database.qualify(referrer.schema(), referrer.table()) + " WHERE "
                        + condition)
                .collect(Collectors.joining(" UNION ALL "));
        return among(referrer.parentColumns(), query, referrer.columns());
    }

    boolean anyRow(String condition) throws SQLException {
        return database.yieldsRows("SELECT 1 FROM " + database.qualify(name()) + " WHERE " + condition);
    }

    String delete() {
        return statements.deleteRows(layout, going());
    }

    /** Frees what it can before the merge, whose rows may need those rows' other unique values. */
    String deleteUnreferred() {
        return statements.deleteRows(
                layout,
                going()
                        + referrers.stream()
                                .map(referrer -> " AND NOT (" + referredToBy(referrer, List.of(EVERY_ROW)) + ")")
                                .collect(Collectors.joining()));
    }

    /** The condition on the rows in which the merge may change one of these columns; empty if it can't. */
    Optional<String> changing(List<String> columns) throws SQLException {
        List<String> others =
                columns.stream().filter(column -> !key().contains(column)).toList();
        if (others.isEmpty()) {
            return Optional.empty();
        }
        if (!Collections.disjoint(
                others, targetColumns(column -> column.filling() == TargetColumn.Filling.GENERATED))) {
            return Optional.of(comesAgain());
        }
        List<String> loaded = others.stream().filter(layout::loads).toList();
        List<String> compared = Stream.concat(key().stream(), loaded.stream()).toList();
        return loaded.isEmpty()
                ? Optional.empty()
                : Optional.of(comesAgain() + " AND NOT (" + matchesIncoming(compared) + ")");
    }

    void requireFixedColumnsUnchanged() throws SQLException {
        for (String column : fixed) {
            Optional<String> changing = changing(List.of(column));
            if (changing.isPresent() && anyRow(changing.get())) {
                throw new LoadException(
                        Reason.CONSTRAINT_VIOLATED,
                        "An incoming row of table " + name() + " would change column " + column
                                + ", which is GENERATED ALWAYS AS IDENTITY; make it BY DEFAULT, or merge by it.");
            }
        }
    }

    /** @param withheld columns that get NULL for now */
    List<String> write(Set<String> withheld) {
        return write(from, withheld);
    }

    /** Writes all but the rows that the table refuses, which become rejects. */
    void sift() throws SQLException {
        new Rejects(database, dialect, move.staging(), layout.table())
                .sift(move.rows(), layout, some -> write(some, Set.of()));
    }

    private List<String> write(String rows, Set<String> withheld) {
        return merges()
                ? statements.upsertRows(
                        rows,
                        layout,
                        key(),
                        layout.loaded().stream()
                                .filter(column -> !fixed.contains(column))
                                .toList(),
                        reset,
                        withheld)
                : List.of(statements.insertRows(rows, layout, withheld));
    }

    /** A key by which rows can be found again once they are written. */
    Optional<List<String>> rowKey() throws SQLException {
        return merges()
                ? Optional.of(key())
                : dialect.uniqueKeys(database, name()).stream()
                        .map(UniqueKey::columns)
                        .filter(columns ->
                                columns.stream().allMatch(column -> layout.loads(column) && !layout.mayBeNull(column)))
                        .findFirst();
    }

    /** Those of its foreign key's columns that can be NULL for a while, without any effect on other rows. */
    List<String> withholdable(ForeignKey own, List<String> rowKey) {
        return layout.columns().stream()
                .filter(column -> column.column().nullable())
                .map(TargetColumn::name)
                .filter(column -> own.columns().contains(column) && layout.loads(column) && !rowKey.contains(column))
                .filter(column -> referrers.stream()
                        .noneMatch(referrer -> referrer.parentColumns().contains(column)))
                .toList();
    }

    List<String> fillIn(List<String> rowKey, Set<String> withheld) {
        return statements.upsertRows(from, layout, rowKey, List.copyOf(withheld), List.of(), Set.of());
    }

    /** Sets these columns to NULL in the rows that go, unless that could change which rows those are. */
    Optional<String> detach(Set<String> columns) {
        String condition = replaced.orElseThrow().toUpperCase(Locale.ROOT);
        String assignments = columns.stream()
                .filter(column -> replacesAll() || !condition.contains(column.toUpperCase(Locale.ROOT)))
                .map(column -> database.quote(column) + " = NULL")
                .collect(Collectors.joining(", "));
        return assignments.isEmpty()
                ? Optional.empty()
                : Optional.of("UPDATE " + database.qualify(name()) + " SET " + assignments + " WHERE " + going());
    }
}
