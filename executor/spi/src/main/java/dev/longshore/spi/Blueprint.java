package dev.longshore.spi;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A source table's defaults and indexes, which a target of the same family gives a table that it creates. It is stored
 * with the staging plan, so no field may be renamed.
 *
 * @param table its name in the source
 */
public record Blueprint(String family, String table, List<Part> parts) {
    public static final Blueprint NONE = new Blueprint("", "", List.of());

    public enum Kind {
        COLLATION,
        DEFAULT,
        ON_UPDATE,
        /** A counter that belongs to the column: an identity, or AUTO_INCREMENT. */
        IDENTITY,
        /** A default that draws on a sequence. */
        SEQUENCE,
        UNIQUE_CONSTRAINT,
        INDEX;

        public boolean ofColumn() {
            return this != UNIQUE_CONSTRAINT && this != INDEX;
        }
    }

    /**
     * A stretch of SQL.
     *
     * @param text as the source wrote it; empty if it is the new name of a column
     * @param column the column that it names; empty if it is other SQL
     */
    public record Piece(String text, String column) {}

    /**
     * @param name of the column, or of the index; empty for an index without one
     * @param variant the family's words for what sort it is, such as {@code UNIQUE}
     */
    public record Part(Kind kind, String name, String variant, List<Piece> sql) {
        public Part {
            sql = List.copyOf(sql);
        }

        public Part(Kind kind, String name, String variant, String sql) {
            this(kind, name, variant, List.of(new Piece(sql, "")));
        }

        /** Those that it belongs to or names. */
        public List<String> columns() {
            return Stream.concat(
                            kind.ofColumn() ? Stream.of(name) : Stream.empty(),
                            sql.stream().map(Piece::column))
                    .filter(column -> !column.isEmpty())
                    .toList();
        }

        public String text(UnaryOperator<String> quote) {
            return sql.stream()
                    .map(piece -> piece.text().isEmpty() && !piece.column().isEmpty()
                            ? quote.apply(piece.column())
                            : piece.text())
                    .collect(Collectors.joining());
        }

        private Part renamed(Map<String, String> names) {
            List<Piece> pieces = sql.stream()
                    .map(piece -> {
                        String column = names.getOrDefault(piece.column(), piece.column());
                        return column.equals(piece.column()) ? piece : new Piece("", column);
                    })
                    .toList();
            return new Part(kind, kind.ofColumn() ? names.getOrDefault(name, name) : name, variant, pieces);
        }
    }

    public Blueprint {
        parts = List.copyOf(parts);
    }

    public static Blueprint of(String family, String table, List<Part> parts) {
        return parts.isEmpty() ? NONE : new Blueprint(family, table, parts);
    }

    /** @param names the delivered name of each column that is delivered unchanged, by its name in the source */
    public Blueprint renamed(Map<String, String> names) {
        return of(
                family,
                table,
                parts.stream()
                        .filter(part -> names.keySet().containsAll(part.columns()))
                        .map(part -> part.renamed(names))
                        .toList());
    }
}
