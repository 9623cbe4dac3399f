package dev.longshore.jdbc.blueprints;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.Layout;
import dev.longshore.spi.Blueprint;
import dev.longshore.spi.Blueprint.Part;
import dev.longshore.spi.Blueprint.Piece;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** DuckDB's collations, defaults, sequences and indexes. A unique constraint can be added only as an index. */
public final class DuckdbBlueprints {
    private static final String FAMILY = "duckdb";
    private static final int MAX_NAME_BYTES = 1000;
    private static final String HERE =
            " WHERE database_name = current_database() AND schema_name = ? AND table_name = ?";

    /**
     * A sequence that a column's default draws on.
     *
     * @param name as the default spells it, in quotes
     */
    public record Counter(String column, String name, long start, long step, long next) {
        /** The farthest key of the table that the sequence has yet to pass. */
        public OptionalLong farthestKey(Database database, String table, long from) throws SQLException {
            String key = "TRY_CAST(" + database.quote(column) + " AS BIGINT)";
            String farthest = (step > 0 ? "max(" : "min(") + key + ")";
            return database
                    .numbers("SELECT " + farthest + " FROM " + database.qualify(table) + " HAVING " + farthest
                            + (step > 0 ? " >= " : " <= ") + from)
                    .stream()
                    .mapToLong(Long::longValue)
                    .findFirst();
        }
    }

    private DuckdbBlueprints() {}

    /** The columns as CREATE TABLE has them, in their order and followed by the constraints; none for a view. */
    public static List<Ddl> definitions(Database database, String table) throws SQLException {
        return database
                .strings(
                        "SELECT sql FROM duckdb_tables() WHERE database_name = current_database() AND schema_name = ? AND lower(table_name) = lower(?)",
                        database.schema(),
                        table)
                .stream()
                .flatMap(sql -> Ddl.of(sql, Ddl.Quoting.STANDARD).items().stream())
                .toList();
    }

    public static List<Counter> counters(Database database, List<Ddl> definitions) throws SQLException {
        List<Counter> counters = new ArrayList<>();
        for (Ddl column : definitions) {
            Ddl value = column.from("DEFAULT");
            if (value.word(2).equals("NEXTVAL")
                    && value.word(4).startsWith("'")
                    && value.word(5).equals(")")
                    && value.word(6).equals(")")) {
                Ddl path = Ddl.of(value.name(4), Ddl.Quoting.STANDARD);
                // Only its SQL tells a sequence's next value after the file was opened anew.
                counters.addAll(database.query(
                        """
                        SELECT start_value, increment_by, regexp_extract(sql, ' START (-?\\d+)[A-Z ]*;$', 1)::BIGINT FROM duckdb_sequences()
                        WHERE database_name = current_database() AND lower(sequence_name) = lower(?) AND lower(schema_name) IN (lower(?), 'main')
                        ORDER BY schema_name = 'main' LIMIT 1""",
                        row -> new Counter(
                                column.name(0),
                                database.literal(value.name(4)),
                                row.getLong(1),
                                row.getLong(2),
                                row.getLong(3)),
                        path.name(path.size() - 1),
                        path.size() > 2 ? path.name(path.size() - 3) : database.schema()));
            }
        }
        return counters;
    }

    /** The tables that have nothing for a blueprint. Asking about one table takes as long as asking about all. */
    public static Set<String> plainTables(Database database) throws SQLException {
        return Set.copyOf(database.strings(
                "SELECT table_name FROM duckdb_tables() WHERE database_name = current_database() AND schema_name = ?1 AND NOT regexp_matches(sql, 'DEFAULT|UNIQUE|COLLATE')"
                        + " EXCEPT SELECT table_name FROM duckdb_indexes() WHERE database_name = current_database() AND schema_name = ?1",
                database.schema()));
    }

    public static Blueprint read(Database database, String table) throws SQLException {
        List<Ddl> definitions = definitions(database, table);
        List<Ddl> declared = definitions.stream()
                .filter(item -> !Set.of("PRIMARY", "UNIQUE", "FOREIGN", "CHECK").contains(item.word(0)))
                .toList();
        List<String> columns = declared.stream().map(item -> item.name(0)).toList();
        List<Part> parts = new ArrayList<>();
        for (Counter counter : counters(database, declared)) {
            parts.add(new Part(
                    Blueprint.Kind.SEQUENCE,
                    counter.column(),
                    Long.toString(counter.step()),
                    Long.toString(counter.start())));
        }
        for (Ddl column : declared) {
            column.nameAfter("COLLATE")
                    .ifPresent(name ->
                            parts.add(new Part(Blueprint.Kind.COLLATION, column.name(0), "", database.quote(name))));
            Ddl value = column.from("DEFAULT");
            if (value.size() > 0 && !value.text().contains("nextval(")) {
                parts.add(new Part(
                        Blueprint.Kind.DEFAULT,
                        column.name(0),
                        "",
                        value.part(1, value.find(0, Set.of(")")) + 1).text()));
            }
            if (column.has("UNIQUE")) {
                parts.add(new Part(
                        Blueprint.Kind.UNIQUE_CONSTRAINT,
                        "",
                        "UNIQUE",
                        Parts.list(List.of(new Piece("", column.name(0))))));
            }
        }
        definitions.stream()
                .filter(item -> item.word(0).equals("UNIQUE"))
                .forEach(item -> parts.add(new Part(
                        Blueprint.Kind.UNIQUE_CONSTRAINT,
                        "",
                        "UNIQUE",
                        item.from("(").pieces(columns))));
        parts.addAll(database.query(
                "SELECT index_name, is_unique, sql FROM duckdb_indexes()" + HERE + " ORDER BY 1",
                row -> new Part(
                        Blueprint.Kind.INDEX,
                        row.getString(1),
                        row.getBoolean(2) ? "UNIQUE" : "",
                        Ddl.of(row.getString(3), Ddl.Quoting.STANDARD).from("(").pieces(columns)),
                database.schema(),
                table));
        return Blueprint.of(FAMILY, table, parts);
    }

    /** The target is this same library, so it has the source's collations. */
    public static String columnExtras(Layout layout, int index) {
        return Parts.ofColumn(layout, index, FAMILY).stream()
                .filter(part -> part.kind() == Blueprint.Kind.COLLATION)
                .map(part -> "COLLATE " + part.text(UnaryOperator.identity()))
                .collect(Collectors.joining());
    }

    public static List<String> furnish(Database database, String table, Layout layout) throws SQLException {
        FreeNames names = new FreeNames(database, layout, MAX_NAME_BYTES, """
                SELECT count(*) FROM (SELECT database_name, schema_name, index_name AS name FROM duckdb_indexes()
                  UNION ALL SELECT database_name, schema_name, sequence_name FROM duckdb_sequences())
                WHERE database_name = current_database() AND schema_name = ? AND lower(name) = lower(?)""");
        String target = database.qualify(table);
        List<String> statements = new ArrayList<>();
        for (Part part : Parts.of(layout, FAMILY)) {
            String setDefault = "ALTER TABLE " + target + " ALTER " + database.quote(part.name()) + " SET DEFAULT ";
            if (!part.kind().ofColumn()) {
                statements.add(Parts.createIndex(part, database.quote(names.of(part)), target, database));
            } else if (part.kind() == Blueprint.Kind.DEFAULT) {
                statements.add(setDefault + part.text(database::quote));
            } else if (part.kind() == Blueprint.Kind.SEQUENCE) {
                String name = names.of(part);
                statements.add("CREATE SEQUENCE " + database.qualify(name) + " INCREMENT BY " + part.variant()
                        + startPastKeys(database, table, part));
                statements.add(setDefault + "nextval(" + database.literal(database.qualify(name)) + ")");
            }
        }
        return statements;
    }

    /** A sequence can't be moved once it is made. A plan has no table yet, and shows the source's start. */
    private static String startPastKeys(Database database, String table, Part part) throws SQLException {
        long start = Long.parseLong(part.text(UnaryOperator.identity()));
        long step = Long.parseLong(part.variant());
        OptionalLong key = definitions(database, table).isEmpty()
                ? OptionalLong.empty()
                : new Counter(part.name(), "", start, step, start).farthestKey(database, table, start);
        BigInteger first = key.isEmpty()
                ? BigInteger.valueOf(start)
                : BigInteger.valueOf(key.getAsLong()).add(BigInteger.valueOf(step));
        return (step > 0 ? " MINVALUE " + Math.min(start, 1) : " MAXVALUE " + Math.max(start, -1)) + " START " + first;
    }
}
