package dev.longshore.jdbc.blueprints;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.Layout;
import dev.longshore.spi.Blueprint;
import dev.longshore.spi.Blueprint.Part;
import dev.longshore.spi.Blueprint.Piece;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** SQLite's collations, defaults, AUTOINCREMENT and indexes. Only an index can be added to a table later. */
public final class SqliteBlueprints {
    private static final String FAMILY = "sqlite";
    private static final int MAX_NAME_BYTES = 1000;
    private static final Set<String> BUILT_IN_COLLATIONS = Set.of("NOCASE", "RTRIM");

    private SqliteBlueprints() {}

    public static Blueprint read(Database database, String table) throws SQLException {
        List<String> created = database.strings(
                "SELECT sql FROM sqlite_schema WHERE type = 'table' AND name = ? AND rootpage > 0", table);
        if (created.isEmpty()) {
            return Blueprint.NONE;
        }
        record Declared(String name, @Nullable String value, boolean key) {}
        List<Declared> declared = database.query(
                "SELECT name, dflt_value, pk FROM pragma_table_xinfo(?) ORDER BY cid",
                row -> new Declared(row.getString(1), row.getString(2), row.getBoolean(3)),
                table);
        List<Ddl> items = Ddl.of(created.get(0), Ddl.Quoting.BRACKETS).items();
        boolean counts = items.stream()
                .anyMatch(item -> IntStream.range(0, item.size())
                        .anyMatch(i -> item.word(i).equals("AUTOINCREMENT")));
        List<Part> parts = new ArrayList<>();
        for (int i = 0; i < declared.size(); i++) {
            Declared column = declared.get(i);
            items.get(i)
                    .nameAfter("COLLATE")
                    .map(name -> name.toUpperCase(Locale.ROOT))
                    .filter(BUILT_IN_COLLATIONS::contains)
                    .ifPresent(name -> parts.add(new Part(Blueprint.Kind.COLLATION, column.name(), "", name)));
            if (column.value() != null) {
                usableDefault(database, column.value())
                        .ifPresent(value -> parts.add(new Part(Blueprint.Kind.DEFAULT, column.name(), "", value)));
            }
            if (counts && column.key()) {
                parts.add(new Part(Blueprint.Kind.IDENTITY, column.name(), "", ""));
            }
        }
        parts.addAll(
                indexes(database, table, declared.stream().map(Declared::name).toList()));
        return Blueprint.of(FAMILY, table, parts);
    }

    /** The target is this same library, so it lacks the functions that the source's connection lacks. */
    private static Optional<String> usableDefault(Database database, String sql) {
        Ddl value = Ddl.of(sql, Ddl.Quoting.BRACKETS);
        if (value.size() == 1) {
            // A bare or quoted word is text here, and would be a column in parentheses.
            return Optional.of(value.text());
        }
        try {
            database.prepare("SELECT " + value.text()).close();
            return Optional.of("(" + value.text() + ")");
        } catch (SQLException e) {
            return Optional.empty();
        }
    }

    private static List<Part> indexes(Database database, String table, List<String> columns) throws SQLException {
        record Index(String name, boolean unique, @Nullable String sql) {}
        List<Part> parts = new ArrayList<>();
        for (Index index : database.query(
                "SELECT name, \"unique\", (SELECT sql FROM sqlite_schema WHERE name = i.name AND type = 'index') FROM pragma_index_list(?) i WHERE origin <> 'pk' ORDER BY 1",
                row -> new Index(row.getString(1), row.getBoolean(2), row.getString(3)),
                table)) {
            if (index.sql() != null) {
                parts.add(new Part(
                        Blueprint.Kind.INDEX,
                        index.name(),
                        index.unique() ? "UNIQUE" : "",
                        Ddl.of(index.sql(), Ddl.Quoting.BRACKETS).from("(").pieces(columns)));
            } else {
                parts.add(new Part(
                        Blueprint.Kind.UNIQUE_CONSTRAINT,
                        "",
                        "UNIQUE",
                        Parts.list(database.query(
                                "SELECT name, coll, \"desc\" FROM pragma_index_xinfo(?) WHERE key ORDER BY seqno",
                                row -> new Piece(
                                        " COLLATE " + database.quote(row.getString(2))
                                                + (row.getBoolean(3) ? " DESC" : ""),
                                        row.getString(1)),
                                index.name()))));
            }
        }
        return parts;
    }

    public static String columnExtras(Layout layout, int index) {
        return Parts.ofColumn(layout, index, FAMILY).stream()
                .filter(part -> part.kind() != Blueprint.Kind.IDENTITY)
                .map(part -> (part.kind() == Blueprint.Kind.COLLATION ? "COLLATE " : "DEFAULT ")
                        + part.text(UnaryOperator.identity()))
                .collect(Collectors.joining(" "));
    }

    /** What follows the columns of the primary key, within its parentheses. */
    public static String keyExtras(Layout layout) {
        return Parts.of(layout, FAMILY).stream()
                        .anyMatch(part -> part.kind() == Blueprint.Kind.IDENTITY
                                && layout.table().shape().primaryKey().equals(List.of(part.name())))
                ? " AUTOINCREMENT"
                : "";
    }

    public static List<String> furnish(Database database, String table, Layout layout) throws SQLException {
        FreeNames names = new FreeNames(
                database, layout, MAX_NAME_BYTES, "SELECT COUNT(*) FROM sqlite_schema WHERE name = ?2 COLLATE NOCASE");
        List<String> statements = new ArrayList<>();
        for (Part part : Parts.of(layout, FAMILY)) {
            if (!part.kind().ofColumn()) {
                statements.add(
                        Parts.createIndex(part, database.qualify(names.of(part)), database.quote(table), database));
            }
        }
        return statements;
    }
}
