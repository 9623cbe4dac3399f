package dev.longshore.jdbc.mysql;

import static java.util.Objects.requireNonNull;

import dev.longshore.jdbc.engine.TargetColumn;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Fits a new table into the server's limits on a key and on a row, for InnoDB's default pages and row format. */
final class MysqlLimits {
    private static final int KEY_BYTES = 3072;
    private static final int ROW_BYTES = 65_535;

    /** Half a page, less a record's header. */
    private static final int RECORD_BYTES = 8100;

    /** A column that may be longer than this can move out of the record, and leaves a pointer. */
    private static final int LONGEST_INLINE = 255;

    private static final int POINTER_BYTES = 21;

    private MysqlLimits() {}

    static List<TargetColumn> fit(List<TargetColumn> columns, List<String> key, boolean mariaDb) {
        MysqlType[] types =
                columns.stream().map(column -> MysqlType.of(column.column())).toArray(MysqlType[]::new);
        MysqlType[] original = types.clone();
        Map<Boolean, List<Integer>> inKey = IntStream.range(0, types.length)
                .boxed()
                .sorted(Comparator.comparingLong(i -> contentBytes(original[i])))
                .collect(Collectors.partitioningBy(
                        i -> key.contains(columns.get(i).name())));
        shareKey(types, requireNonNull(inKey.get(true)));
        List<Integer> others = requireNonNull(inKey.get(false));
        moveOut(types, others, MysqlLimits::rowBytes, ROW_BYTES);
        // MariaDB refuses a table whose rows might not fit a page, and MySQL only such a row. There, a column that a
        // MySQL source has in this form stays as it is.
        moveOut(
                types,
                others.stream()
                        .filter(i -> mariaDb || original[i].collation().equals(MysqlTypes.exactCollation(false)))
                        .toList(),
                MysqlLimits::recordBytes,
                RECORD_BYTES);
        return IntStream.range(0, types.length)
                .mapToObj(i -> types[i].equals(original[i])
                        ? columns.get(i)
                        : types[i].columnFor(columns.get(i).column()))
                .toList();
    }

    /** Narrow columns keep their size, and the wide ones share what is left. A longer value is then refused. */
    private static void shareKey(MysqlType[] types, List<Integer> narrowestFirst) {
        long left = KEY_BYTES;
        int sharing = narrowestFirst.size();
        for (int i : narrowestFirst) {
            MysqlType type = types[i];
            long share = left / sharing--;
            if (contentBytes(type) > share || type.isLarge()) {
                MysqlType text = type.is("json") ? type.collated("utf8mb4_bin") : type;
                types[i] = text.resized(
                        text.charset().isEmpty() ? "varbinary" : "varchar",
                        Long.toString(share / text.bytesPerCharacter()));
            }
            left -= contentBytes(types[i]);
        }
    }

    /** Turns the widest columns into TEXT or BLOB until the rest fit. */
    private static void moveOut(
            MysqlType[] types, List<Integer> narrowestFirst, ToLongFunction<MysqlType> bytes, int limit) {
        long total =
                (types.length + 7) / 8 + Arrays.stream(types).mapToLong(bytes).sum();
        for (int at = narrowestFirst.size() - 1; at >= 0 && total > limit; at--) {
            int i = narrowestFirst.get(at);
            if (types[i].is("char", "varchar", "binary", "varbinary")) {
                MysqlType large = types[i].resized(types[i].isText() ? "text" : "blob", "");
                long saved = bytes.applyAsLong(types[i]) - bytes.applyAsLong(large);
                if (saved > 0) {
                    types[i] = large;
                    total -= saved;
                }
            }
        }
    }

    private static long rowBytes(MysqlType type) {
        long content = contentBytes(type);
        return type.isLarge()
                ? 12
                : content + (!type.is("varchar", "varbinary") ? 0 : content > LONGEST_INLINE ? 2 : 1);
    }

    private static long recordBytes(MysqlType type) {
        return type.isLarge() || contentBytes(type) > LONGEST_INLINE ? POINTER_BYTES : rowBytes(type);
    }

    private static long contentBytes(MysqlType type) {
        if (type.isLarge()) {
            return type.largeBytes();
        }
        return switch (type.name()) {
            case "char", "varchar", "binary", "varbinary" -> (long) type.size(1) * type.bytesPerCharacter();
            case "decimal" -> digitBytes(type.size(10) - type.scale(0)) + digitBytes(type.scale(0));
            case "year" -> 1;
            case "enum" -> 2;
            case "date" -> 3;
            case "float", "inet4" -> 4;
            case "time" -> 3 + digitBytes(type.size(0));
            case "timestamp" -> 4 + digitBytes(type.size(0));
            case "datetime" -> 5 + digitBytes(type.size(0));
            case "bit" -> (type.size(1) + 7) / 8;
            case "uuid", "inet6" -> 16;
            default -> type.integerBits() > 0 ? type.integerBits() / 8 : 8;
        };
    }

    private static int digitBytes(int digits) {
        return digits / 9 * 4 + (digits % 9 + 1) / 2;
    }
}
