package dev.longshore.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.jdbc.Specimen.Family;
import dev.longshore.jdbc.TestDatabase.Engine;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table of specimens, written and read with plain JDBC and the servers' own casts, and none of the product's code. */
record SpecimenTable(String name, List<Specimen> columns) {
    private static final Pattern MOMENT = Pattern.compile(
            "([-+]?\\d+)-(\\d\\d)-(\\d\\d)(?: \\(BC\\))?(?:[ T](\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?))?(Z|[-+][\\d:]+)?(?: BC)?");
    private static final Pattern CLOCK =
            Pattern.compile("(?:INTERVAL ')?(-?)(\\d+):(\\d\\d):([\\d.]+)(?:' HOUR TO SECOND)?");

    int rows() {
        return columns.stream().mapToInt(column -> column.plain().size()).max().orElseThrow();
    }

    private String join(IntFunction<String> part) {
        return IntStream.range(0, columns.size()).mapToObj(part).collect(Collectors.joining(", "));
    }

    void create(Engine engine, Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE \"" + name + "\" (\"id\" integer PRIMARY KEY, "
                    + join(i -> "\"c" + i + "\" " + columns.get(i).type()) + ")");
        }
        try (PreparedStatement insert = connection.prepareStatement(
                "INSERT INTO \"" + name + "\" VALUES (?, " + join(i -> parameter(engine, columns.get(i))) + ")")) {
            for (int row = 0; row < rows(); row++) {
                insert.setInt(1, row);
                for (int i = 0; i < columns.size(); i++) {
                    Specimen column = columns.get(i);
                    insert.setObject(
                            i + 2,
                            row < column.plain().size()
                                    ? bound(
                                            engine,
                                            column.family(),
                                            column.plain().get(row))
                                    : null);
                }
                insert.execute();
            }
        }
    }

    private static String parameter(Engine engine, Specimen column) {
        if (engine.mysql()) {
            return column.family() == Family.BITS ? "CAST(CONV(?, 2, 10) AS UNSIGNED)" : "?";
        }
        return engine == Engine.SQLITE || Specimen.isLimited(engine) ? "?" : "CAST(? AS " + column.type() + ")";
    }

    private static Object bound(Engine engine, Family family, String value) {
        return family == Family.BYTES
                ? HexFormat.of().parseHex(value)
                : family == Family.FLOAT && (engine == Engine.SQLITE || Specimen.isLimited(engine))
                        ? Double.valueOf(value)
                        : value;
    }

    /** Each value that isn't NULL in a form that is the same for equal values, by its place. */
    Map<String, String> read(Engine engine, Connection connection) throws SQLException {
        Map<String, String> values = new HashMap<>();
        String select = join(i -> selected(engine, columns.get(i).family(), "\"c" + i + "\""));
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT \"id\", " + select + " FROM \"" + name + "\"")) {
            while (rows.next()) {
                for (int i = 0; i < columns.size(); i++) {
                    if (rows.getObject(i + 2) != null) {
                        values.put(
                                "c" + i + " " + columns.get(i).type() + " row " + rows.getInt(1),
                                comparable(engine, columns.get(i).family(), rows, i + 2));
                    }
                }
            }
        }
        return values;
    }

    private static String selected(Engine engine, Family family, String column) {
        return switch (family) {
            case FLOAT -> "CAST(" + column + (engine.mysql() ? " AS DOUBLE)" : " AS DOUBLE PRECISION)");
            case NUMBER, MOMENT, CLOCK -> "CAST(" + column + (engine.mysql() ? " AS CHAR)" : " AS VARCHAR(1000))");
            case TEXT, BYTES, BITS -> column;
        };
    }

    private static String comparable(Engine engine, Family family, ResultSet row, int index) throws SQLException {
        return switch (family) {
            case NUMBER -> number(row.getString(index).toLowerCase(Locale.ROOT));
            case FLOAT -> Double.toHexString(row.getDouble(index));
            case TEXT -> row.getString(index);
            case BYTES -> HexFormat.of().formatHex(row.getBytes(index));
            case MOMENT -> moment(row.getString(index));
            case CLOCK ->
                Duration.parse(CLOCK.matcher(row.getString(index)).replaceFirst("$1PT$2H$3M$4S"))
                        .toString();
            case BITS ->
                engine.mysql() && row.getMetaData().getColumnTypeName(index).equals("BIT")
                        ? new BigInteger(1, row.getBytes(index))
                                .setBit(row.getMetaData().getPrecision(index))
                                .toString(2)
                                .substring(1)
                        : row.getString(index);
        };
    }

    private static String number(String text) {
        return text.matches("nan|-?infinity")
                ? text
                : new BigDecimal(text.replace("true", "1").replace("false", "0"))
                        .stripTrailingZeros()
                        .toPlainString();
    }

    /** As an instant, taking a time without a zone for UTC. */
    private static String moment(String text) {
        Matcher parts = MOMENT.matcher(text);
        if (!parts.matches() || parts.group(2).equals("00") || parts.group(3).equals("00")) {
            return text;
        }
        int year = Integer.parseInt(parts.group(1));
        return LocalDate.of(
                        text.contains("BC") ? 1 - year : year,
                        Integer.parseInt(parts.group(2)),
                        Integer.parseInt(parts.group(3)))
                .atTime(LocalTime.parse(requireNonNullElse(parts.group(4), "00:00")))
                .toInstant(ZoneOffset.of(requireNonNullElse(parts.group(5), "Z")))
                .toString();
    }
}
