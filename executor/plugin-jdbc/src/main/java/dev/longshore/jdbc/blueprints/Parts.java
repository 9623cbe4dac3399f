package dev.longshore.jdbc.blueprints;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.Layout;
import dev.longshore.protocol.Mode;
import dev.longshore.spi.Blueprint;
import dev.longshore.spi.Blueprint.Part;
import dev.longshore.spi.Blueprint.Piece;
import dev.longshore.spi.TargetTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** The parts of a blueprint that a created table can have. */
final class Parts {
    private Parts() {}

    /** In the order of their kinds, so that a collation comes before the indexes that use it. */
    static List<Part> of(Layout layout, String family) {
        TargetTable.Extras extras = layout.table().extras();
        if (!extras.blueprint().family().equals(family)) {
            return List.of();
        }
        return extras.blueprint().parts().stream()
                .filter(part -> suits(part, layout))
                .sorted(Comparator.comparing(Part::kind))
                .toList();
    }

    /** Those of one column, for a table that is yet to be made. */
    static List<Part> ofColumn(Layout layout, int index, String family) {
        Blueprint blueprint = layout.table().extras().blueprint();
        if (layout.exists() || !blueprint.family().equals(family)) {
            return List.of();
        }
        String name = layout.columns().get(index).name();
        return blueprint.parts().stream()
                .filter(part -> part.kind().ofColumn() && part.name().equals(name) && suits(part, layout))
                .toList();
    }

    private static boolean suits(Part part, Layout layout) {
        TargetTable table = layout.table();
        return part.columns().stream()
                        .allMatch(column ->
                                layout.loads(column) && !table.extras().types().containsKey(column))
                && !isUpsertsKey(part, table);
    }

    /** Upsert gives a table that it creates this constraint by itself. */
    private static boolean isUpsertsKey(Part part, TargetTable table) {
        return table.mode() == Mode.UPSERT
                && part.kind() == Blueprint.Kind.UNIQUE_CONSTRAINT
                && Set.copyOf(part.columns()).equals(Set.copyOf(table.write().keys()));
    }

    /** {@code (a, b)}, where each column may be followed by some words. */
    static List<Piece> list(List<Piece> wordsByColumn) {
        List<Piece> pieces = new ArrayList<>();
        String before = "(";
        for (Piece each : wordsByColumn) {
            pieces.add(new Piece(before, ""));
            pieces.add(new Piece("", each.column()));
            before = each.text() + ", ";
        }
        pieces.add(new Piece(before.replaceFirst(", $", ")"), ""));
        return pieces;
    }

    /** For the databases that name an index within its schema. */
    static String createIndex(Part index, String name, String table, Database database) {
        return "CREATE " + (index.variant().isEmpty() ? "" : index.variant() + " ") + "INDEX " + name + " ON " + table
                + " " + index.text(database::quote);
    }
}
