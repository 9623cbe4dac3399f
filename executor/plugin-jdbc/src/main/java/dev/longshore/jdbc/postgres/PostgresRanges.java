package dev.longshore.jdbc.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.RangeDialect;
import dev.longshore.spi.Column;
import dev.longshore.spi.TableShape;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** PostgreSQL's SQL for ranges of a column. */
final class PostgresRanges implements RangeDialect {
    private static final int ROW_HEADER_BYTES = 24;
    private static final Set<String> NO_SUCH_OPERATOR = Set.of("42883", "42725");

    private final Database database;

    PostgresRanges(Database database) {
        this.database = database;
    }

    /**
     * An extension's type sorts by its own operators, but {@code <} finds those only on the search path and may fall
     * back to text's. Its text has one order.
     */
    @Override
    public String comparable(Column column) {
        return database.quote(column.name())
                + (PostgresTypes.travelsAsText(column.nativeType().encoding()) ? "::text" : "");
    }

    @Override
    public String text(Column column, String value) {
        return value + "::text";
    }

    /** COPY takes no parameters. A constant without a type takes the column's. */
    @Override
    public String literal(Column column, String text) {
        return database.literal(text);
    }

    @Override
    public Optional<String> position(Column column, String value) {
        return Optional.ofNullable(
                        switch (column.type().kind()) {
                            case INTEGER -> "$v::numeric";
                            // NaN sorts above infinity.
                            case FLOAT -> "CASE WHEN abs($v) < 'Infinity' THEN $v::numeric END";
                            // Far enough below the type's limit that no arithmetic on it overflows.
                            case DECIMAL -> "CASE WHEN abs($v) < 1e1000 THEN $v END";
                            case DATE -> "CASE WHEN isfinite($v) THEN ($v - DATE '2000-01-01')::numeric END";
                            case TIME -> "extract(epoch FROM $v)::numeric";
                            case TIMESTAMP, INSTANT ->
                                "CASE WHEN isfinite($v) THEN extract(epoch FROM $v)::numeric END";
                            case BOOLEAN, TEXT, BYTES, UUID, ANY, OTHER, SPAN, BITS -> null;
                        })
                .map(template -> template.replace("$v", value));
    }

    /** Column by column, since the size of a whole row would fetch its TOAST. */
    @Override
    public String rowBytes(TableShape shape) {
        return shape.columns().stream()
                .map(column -> " + coalesce(pg_column_size(" + database.quote(column.name()) + "), 0)")
                .collect(Collectors.joining("", ROW_HEADER_BYTES + "::bigint", ""));
    }

    @Override
    public boolean meansUnordered(SQLException error) {
        return NO_SUCH_OPERATOR.contains(requireNonNullElse(error.getSQLState(), ""));
    }
}
