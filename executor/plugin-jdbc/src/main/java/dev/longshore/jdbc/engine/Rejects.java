package dev.longshore.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Wire;
import dev.longshore.spi.Column;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.Increment;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.NativeType;
import dev.longshore.spi.TableShape;
import dev.longshore.spi.TargetTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table's bad rows. They are staged beside its good ones, and published with them. */
final class Rejects {
    static final String TABLE = OwnNames.PREFIX + "_rejects";

    /** Staging's last column, by which publishing tells its rows apart. */
    static final Column ROW_NUMBER = new Column(
            OwnNames.PREFIX + "_row",
            ColumnType.sized(ColumnType.Kind.INTEGER, Long.SIZE),
            false,
            new NativeType("longshore", "BIGINT", "BIGINT"));

    private final Database database;
    private final TargetDialect dialect;
    private final TargetTable table;
    private final String staged;
    private long count;

    Rejects(Database database, TargetDialect dialect, String staging, TargetTable table) throws SQLException {
        this.database = database;
        this.dialect = dialect;
        this.table = table;
        this.staged = database.qualify(OwnNames.Beside.REJECTS.of(staging));
        this.count = database.count(staged);
    }

    static TargetTable withRowNumber(TargetTable table) {
        return table.write().maxRejects() == 0
                ? table
                : table.withShape(new TableShape(
                        Stream.concat(table.shape().columns().stream(), Stream.of(ROW_NUMBER))
                                .toList(),
                        table.shape().primaryKey()));
    }

    static String stagedColumns(TargetDialect dialect) {
        return "reason " + dialect.textType() + ", row_data " + dialect.textType();
    }

    static String columns(TargetDialect dialect) {
        return "job_name " + dialect.nameType() + ", target_table " + dialect.nameType() + ", rejected_at BIGINT, "
                + stagedColumns(dialect);
    }

    /** Returns why the target refused the rows that this would write, having undone it. */
    Optional<LoadException> attempt(Database.Action write) {
        String doing = "writing table " + table.name();
        return database.call(doing, () -> {
            if (!dialect.hasSavepoints()) {
                write.run();
                return Optional.empty();
            }
            Optional<LoadException> refusal = Optional.empty();
            database.execute("SAVEPOINT longshore_rows");
            try {
                database.run(doing, write);
            } catch (LoadException e) {
                if (e.failure().reason() != Reason.BAD_VALUE && e.failure().reason() != Reason.CONSTRAINT_VIOLATED) {
                    throw e;
                }
                database.execute("ROLLBACK TO SAVEPOINT longshore_rows");
                refusal = Optional.of(e);
            }
            database.execute("RELEASE SAVEPOINT longshore_rows");
            return refusal;
        });
    }

    void add(Map<String, @Nullable String> row, LoadException why) {
        String json = new String(Wire.encode(row), UTF_8);
        database.run("keeping a rejected row of table " + table.name(), () -> {
            if (!rejectedBefore(json)) {
                count++;
                requireFewEnough(why.failure().message());
                database.update(
                        "INSERT INTO " + staged + " VALUES (?, ?)",
                        why.failure().message().replace('\0', ' '),
                        json);
            }
        });
    }

    /** An incremental load reads some rows again. The server may ignore letter case, so they are compared here too. */
    private boolean rejectedBefore(String json) throws SQLException {
        return table.extras().increment().flatMap(Increment::from).isPresent()
                && database.strings(
                                "SELECT row_data FROM " + database.qualify(TABLE)
                                        + " WHERE target_table = ? AND row_data = ?",
                                table.name(),
                                json)
                        .contains(json);
    }

    private void requireFewEnough(String example) {
        if (count > table.write().maxRejects()) {
            throw new LoadException(
                    Reason.BAD_VALUE,
                    "Table " + table.name() + " has more bad rows than the "
                            + table.write().maxRejects()
                            + " that rejects.max allows; correct them or raise it (for one: "
                            + example.replaceFirst("\\.$", "") + ").");
        }
    }

    /**
     * Writes a table's rows, leaving out those that it refuses, which leave {@code staging} too.
     *
     * @param write the statements for the rows of what it is given, which follows FROM
     */
    void sift(String staging, Layout layout, Function<String, List<String>> write) throws SQLException {
        sift(database.qualify(staging), layout, write, 0, Long.MAX_VALUE);
    }

    private void sift(String staging, Layout layout, Function<String, List<String>> write, long from, long to)
            throws SQLException {
        String number = database.quote(ROW_NUMBER.name());
        String rows = staging + " WHERE " + number + " BETWEEN " + from + " AND " + to;
        Optional<LoadException> refusal =
                attempt(() -> database.execute(write.apply("(SELECT * FROM " + rows + ") longshore_part")));
        if (refusal.isEmpty()) {
            return;
        }
        long first = database.number("SELECT MIN(" + number + ") FROM " + rows);
        long last = database.number("SELECT MAX(" + number + ") FROM " + rows);
        if (first < last) {
            long middle = first + (last - first) / 2;
            sift(staging, layout, write, first, middle);
            sift(staging, layout, write, middle + 1, last);
            return;
        }
        List<String> columns = layout.loaded();
        add(
                database
                        .firstRows(
                                "SELECT " + database.quoteAll(columns.stream()) + " FROM " + rows,
                                1,
                                row -> shown(row, columns))
                        .stream()
                        .findFirst()
                        .orElseThrow(refusal::get),
                refusal.get());
        database.execute("DELETE FROM " + rows);
    }

    private static Map<String, @Nullable String> shown(ResultSet row, List<String> columns) throws SQLException {
        Map<String, @Nullable String> shown = new LinkedHashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            String text = row.getObject(i + 1) instanceof byte[] bytes
                    ? "\\x" + HexFormat.of().formatHex(bytes)
                    : row.getString(i + 1);
            shown.put(columns.get(i), text == null ? null : HeldValue.shortened(text));
        }
        return shown;
    }

    /** Returns how many there are. Splits that ran side by side didn't see each other's, so the limit is checked again. */
    long publish() throws SQLException {
        if (count > 0) {
            requireFewEnough(database.firstRows("SELECT reason FROM " + staged, 1, row -> row.getString(1))
                    .get(0));
            database.execute("INSERT INTO " + database.qualify(TABLE)
                    + " (job_name, target_table, rejected_at, reason, row_data) SELECT "
                    + database.literal(database.settings().connectionName().replaceFirst("^longshore/", "")) + ", "
                    + database.literal(table.name()) + ", " + dialect.now() + ", reason, row_data FROM " + staged);
        }
        return count;
    }
}
