package dev.longshore.spi;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A selection, as its source has understood it.
 *
 * @param base the table's or query's own columns, which filters and splits see
 * @param outputs one for each column of {@code shape}
 * @param shape what is delivered, under the target's names
 * @param progression present for an incremental load
 * @param watermark where the last incremental load ended
 */
public record SourceTable(
        Selection selection,
        TableShape base,
        List<Output> outputs,
        TableShape shape,
        Optional<Progression> progression,
        Optional<String> watermark) {
    public SourceTable {
        outputs = List.copyOf(outputs);
    }

    /** All of a table, as it is. */
    public SourceTable(String name, TableShape shape) {
        this(
                Selection.of(name),
                shape,
                Output.of(Selection.of(name), shape),
                shape,
                Optional.empty(),
                Optional.empty());
    }

    /** @param columns one for each output. They keep the key if all of it is among them, unchanged. */
    public static SourceTable of(Selection selection, TableShape base, List<Output> outputs, List<Column> columns) {
        Map<String, String> names = unchanged(selection, outputs);
        List<String> key = names.keySet().containsAll(base.primaryKey())
                ? base.primaryKey().stream()
                        .flatMap(name -> Stream.ofNullable(names.get(name)))
                        .toList()
                : List.of();
        return new SourceTable(
                selection, base, outputs, new TableShape(columns, key), Optional.empty(), Optional.empty());
    }

    public String name() {
        return selection.name();
    }

    /** Only the rows that an incremental load reads after this watermark. */
    public SourceTable since(Progression of, Optional<String> last) {
        return new SourceTable(selection, base, outputs, shape, Optional.of(of), last);
    }

    /** Whether two descriptions of one selection agree. */
    public boolean shapedLike(SourceTable other) {
        return base.equals(other.base) && shape.equals(other.shape);
    }

    /** The delivered name of each column that is delivered as it is, by its name in {@link #base}. */
    public Map<String, String> unchanged() {
        return unchanged(selection, outputs);
    }

    private static Map<String, String> unchanged(Selection selection, List<Output> outputs) {
        Map<String, String> names = new LinkedHashMap<>();
        outputs.stream()
                .filter(output ->
                        output.isColumn() && selection.maskOf(output.text()).isEmpty())
                .forEach(output -> names.putIfAbsent(output.text(), output.name()));
        return names;
    }

    /**
     * The column of {@link #base} that a field names, by its own name or else by the one that it is delivered under.
     *
     * @param refusal is told why there is none
     */
    public Column baseColumn(String name, String field, Function<String, LoadException> refusal) {
        boolean own = base.columns().stream().anyMatch(column -> column.name().equalsIgnoreCase(name));
        String wanted = outputs.stream()
                .filter(output -> !own && output.isColumn() && output.name().equals(name))
                .map(Output::text)
                .findFirst()
                .orElse(name);
        return Output.only(base, wanted, field, refusal);
    }
}
