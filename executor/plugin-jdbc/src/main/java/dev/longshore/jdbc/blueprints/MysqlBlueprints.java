package dev.longshore.jdbc.blueprints;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.Layout;
import dev.longshore.jdbc.engine.TargetColumn;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.Blueprint;
import dev.longshore.spi.Blueprint.Part;
import dev.longshore.spi.Blueprint.Piece;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The defaults, counters and indexes of MySQL and MariaDB. They come from SHOW CREATE TABLE, since information_schema
 * gives defaults as text that loses bytes and can't be told from an expression.
 */
public final class MysqlBlueprints {
    private static final String FAMILY = "mysql";
    private static final Set<String> INDEXES = Set.of("KEY", "UNIQUE", "FULLTEXT", "SPATIAL");
    private static final Set<String> AFTER_VALUE = Set.of(
            "ON",
            "AUTO_INCREMENT",
            "COMMENT",
            "CHECK",
            "INVISIBLE",
            "WITHOUT",
            "STORAGE",
            "COLUMN_FORMAT",
            "SRID",
            "NOT");
    private static final Pattern NOW = Pattern.compile("(?i)current_timestamp(\\(\\d?\\))?");

    private static final Pattern CONSTANT = Pattern.compile("(?s)\\w*'.*'|[-+]?\\d[\\w.+-]*");

    /** What may stand for an emoji or for bytes that aren't text. MySQL also miscodes other characters in an expression. */
    private static final Pattern GARBLED = Pattern.compile("[?\\uFFFD]|\\b_\\w++'[^']*\\P{ASCII}");

    private MysqlBlueprints() {}

    public static Blueprint read(Database database, String table) throws SQLException {
        Ddl created;
        try (Statement statement = database.plain();
                ResultSet row = statement.executeQuery("SHOW CREATE TABLE " + database.qualify(table))) {
            created = Ddl.of(row.next() ? row.getString(2) : "", Ddl.Quoting.BACKSLASHES);
        } catch (SQLException e) {
            // An account may read a view, or some columns, without the right to see their definition.
            if (database.reason(e) == Reason.PERMISSION_DENIED) {
                return Blueprint.NONE;
            }
            throw e;
        }
        List<Part> parts = new ArrayList<>();
        List<String> columns = new ArrayList<>();
        for (Ddl item : created.word(1).equals("TABLE") ? created.items() : List.<Ddl>of()) {
            if (item.word(0).startsWith("`")) {
                columns.add(item.name(0));
                defaultOf(database, table, item, columns).ifPresent(parts::add);
                addAutomatic(item, parts);
            } else if (INDEXES.contains(item.word(0))) {
                parts.add(index(item, columns));
            }
        }
        return Blueprint.of(FAMILY, table, parts);
    }

    private static Optional<Part> defaultOf(Database database, String table, Ddl item, List<String> columns)
            throws SQLException {
        String column = item.name(0);
        Ddl value = valueAfter(item, "DEFAULT");
        String text = value.text();
        // A sequence of MariaDB's would be the source's.
        if (text.isEmpty() || text.equals("NULL") || text.contains("nextval(")) {
            return Optional.empty();
        }
        boolean rounded = item.word(1).equals("FLOAT") && CONSTANT.matcher(text).matches();
        if (!rounded && !GARBLED.matcher(text).find()) {
            return Optional.of(new Part(
                    Blueprint.Kind.DEFAULT,
                    column,
                    "",
                    value.pieces(name -> Optional.of(name).filter(columns::contains))));
        }
        if (!CONSTANT.matcher(text).matches()) {
            return Optional.empty();
        }
        // The server gives the value itself, except for a NOT NULL column of a table without rows.
        String exact = (rounded ? "CAST(DEFAULT(t.%s) AS DOUBLE)" : "CONCAT('0x', HEX(DEFAULT(t.%s)))")
                .formatted(database.quote(column));
        return database.firstRows(
                        "SELECT " + exact + " FROM (SELECT 1) one LEFT JOIN " + database.qualify(table) + " t ON TRUE",
                        1,
                        row -> Optional.ofNullable(row.getString(1)))
                .get(0)
                .or(() -> Optional.of(text).filter(printed -> rounded))
                .map(sql -> new Part(Blueprint.Kind.DEFAULT, column, "", sql));
    }

    private static void addAutomatic(Ddl item, List<Part> parts) {
        String column = item.name(0);
        if (item.has("UPDATE")) {
            parts.add(new Part(
                    Blueprint.Kind.ON_UPDATE,
                    column,
                    "",
                    valueAfter(item, "UPDATE").text()));
        }
        if (item.has("AUTO_INCREMENT")) {
            parts.add(new Part(Blueprint.Kind.IDENTITY, column, "", ""));
        }
    }

    private static Ddl valueAfter(Ddl item, String word) {
        int start = Math.min(item.find(0, Set.of(word)) + 1, item.size());
        return item.part(start, item.find(start, AFTER_VALUE));
    }

    private static Part index(Ddl item, List<String> columns) {
        int name = item.find(0, Set.of("KEY")) + 1;
        String variant = name == 1 ? "" : item.word(0);
        // Only the columns and the parser mean the same to both servers.
        int end = item.find(name, Set.of(")")) + 1;
        List<Piece> sql = new ArrayList<>(
                item.part(name + 1, end).pieces(found -> Optional.of(found).filter(columns::contains)));
        item.nameAfter("PARSER")
                .ifPresent(parser -> sql.add(new Piece(" WITH PARSER `" + parser.replace("`", "``") + "`", "")));
        boolean plain = item.part(name + 1, end).items().stream().allMatch(key -> key.size() == 1);
        return new Part(
                variant.equals("UNIQUE") && plain ? Blueprint.Kind.UNIQUE_CONSTRAINT : Blueprint.Kind.INDEX,
                item.name(name),
                variant,
                sql);
    }

    /** What would take a copy of the table to add later, and can't fail. */
    public static String columnExtras(Layout layout, int index) {
        return Parts.ofColumn(layout, index, FAMILY).stream()
                .filter(part -> comesWithColumn(part, layout))
                .map(part -> switch (part.kind()) {
                    case IDENTITY -> "AUTO_INCREMENT";
                    case ON_UPDATE -> "ON UPDATE " + sql(part);
                    case DEFAULT, COLLATION, SEQUENCE, UNIQUE_CONSTRAINT, INDEX -> "DEFAULT " + sql(part);
                })
                .collect(Collectors.joining(" "));
    }

    private static boolean comesWithColumn(Part part, Layout layout) {
        return switch (part.kind()) {
            // A counter needs a key that begins with its column.
            case IDENTITY -> layout.table().shape().primaryKey().indexOf(part.name()) == 0;
            case DEFAULT, ON_UPDATE ->
                NOW.matcher(sql(part)).matches()
                        && column(layout, part).declaredType().matches("(?i)(datetime|timestamp).*");
            case COLLATION, SEQUENCE, UNIQUE_CONSTRAINT, INDEX -> false;
        };
    }

    private static String sql(Part part) {
        return part.text(UnaryOperator.identity());
    }

    private static TargetColumn column(Layout layout, Part part) {
        return layout.columns().stream()
                .filter(column -> column.name().equals(part.name()))
                .findFirst()
                .orElseThrow();
    }

    /** An index's name is its table's own, so it stays as it is. */
    public static List<String> furnish(Database database, String table, Layout layout) throws SQLException {
        String alter = "ALTER TABLE " + database.qualify(table);
        List<Part> parts = Parts.of(layout, FAMILY);
        // An earlier attempt may have built some of them.
        List<String> built = parts.stream().allMatch(part -> part.kind().ofColumn())
                ? List.of()
                : database.strings(
                        "SELECT INDEX_NAME FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                        database.schema(),
                        table);
        List<String> statements = new ArrayList<>();
        List<String> counters = new ArrayList<>();
        for (Part part : parts) {
            String name = database.quote(part.name());
            if (!part.kind().ofColumn() && !built.contains(part.name())) {
                statements.add(Parts.createIndex(part, name, database.qualify(table), database));
            } else if (part.kind() == Blueprint.Kind.DEFAULT && !comesWithColumn(part, layout)) {
                statements.add(alter + setDefault(column(layout, part), name, part.text(database::quote)));
            } else if (part.kind() == Blueprint.Kind.IDENTITY && !comesWithColumn(part, layout)) {
                counters.add(alter + " MODIFY " + name + " "
                        + column(layout, part).declaredType() + " NOT NULL AUTO_INCREMENT");
            }
        }
        statements.addAll(counters);
        return statements;
    }

    /** MySQL wants parentheses around an expression, which MariaDB doesn't print, and around any default of a large type. */
    private static String setDefault(TargetColumn column, String name, String value) {
        boolean large = column.declaredType().matches("(?is)(\\w*(text|blob)|json|geometry)\\b.*");
        boolean constant = CONSTANT.matcher(value).matches();
        if (constant && !large) {
            return " ALTER " + name + " SET DEFAULT " + value;
        }
        // MySQL's SET DEFAULT refuses those types even so.
        return large
                ? " MODIFY " + name + " " + column.declaredType()
                        + (column.column().nullable() ? "" : " NOT NULL") + " DEFAULT (" + value + ")"
                : " ALTER " + name + " SET DEFAULT (" + value + ")";
    }
}
