package dev.longshore.jdbc.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.jdbc.engine.TargetColumn;
import dev.longshore.spi.Column;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.ColumnType.Kind;
import dev.longshore.spi.NativeType;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column type of MySQL or MariaDB, taken apart.
 *
 * @param name in lower case, and never an alias
 * @param arguments what stands between the brackets, or nothing
 * @param charset empty for a type that has none
 */
record MysqlType(String name, String arguments, boolean unsigned, boolean zerofill, String charset, String collation) {
    static final String FAMILY = "mysql";
    static final String UNICODE = "utf8mb4";

    private static final Pattern FORM =
            Pattern.compile("(?is)\\s*+(double\\s+precision|character\\s+varying|\\w++)\\s*+(?:\\((.*)\\))?"
                    + "(\\s*+unsigned|\\s*+signed)?(\\s*+zerofill)?(?:\\s*+/\\*[^*]*+\\*/)?"
                    + "(?:\\s*+(?:character\\s+set|charset)\\s+(\\w++))?(?:\\s*+collate\\s+(\\w++))?\\s*+");
    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,9}(,\\d{1,9})?)?");
    private static final Pattern LABEL =
            Pattern.compile("\\G\\s*+'((?:[^'\\\\]++|''|\\\\.)*+)'\\s*+(?:,(?!$)|$)", Pattern.DOTALL);
    private static final Pattern ESCAPE = Pattern.compile("''|\\\\.", Pattern.DOTALL);

    static MysqlType of(Column column) {
        return of(column.nativeType().declared());
    }

    /** A type that a later server may bring is known only by its name. */
    static MysqlType of(String declared) {
        return parse(declared).orElseGet(() -> new MysqlType(declared, "", false, false, "", ""));
    }

    static Optional<MysqlType> parse(String declared) {
        Matcher parts = FORM.matcher(declared);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String written = lower(parts.group(1)).replaceAll("\\s+", " ");
        String name = switch (written) {
            case "bool", "boolean" -> "tinyint";
            case "integer" -> "int";
            case "numeric", "dec", "fixed" -> "decimal";
            case "real", "double precision" -> "double";
            case "character" -> "char";
            case "character varying" -> "varchar";
            case "geomcollection" -> "geometrycollection";
            default -> written;
        };
        String arguments = written.startsWith("bool") ? "1" : requireNonNullElse(parts.group(2), "");
        boolean labelled = name.equals("enum") || name.equals("set");
        if (!labelled) {
            arguments = arguments.replace(" ", "");
        }
        if (labelled
                ? !LABEL.matcher(arguments).replaceAll("").isEmpty()
                : !NUMBERS.matcher(arguments).matches()) {
            return Optional.empty();
        }
        if (name.equals("float") && arguments.matches("\\d+")) {
            name = Integer.parseInt(arguments) > 24 ? "double" : "float";
            arguments = "";
        }
        String collation = lower(parts.group(6));
        boolean zerofill = parts.group(4) != null;
        return Optional.of(new MysqlType(
                name,
                arguments,
                zerofill || lower(parts.group(3)).contains("unsigned"),
                zerofill,
                parts.group(5) == null ? collation.replaceFirst("_.*", "") : lower(parts.group(5)),
                collation));
    }

    private static String lower(@Nullable String text) {
        return text == null ? "" : text.toLowerCase(Locale.ROOT);
    }

    boolean is(String... names) {
        return Arrays.asList(names).contains(name);
    }

    boolean isText() {
        return is("char", "varchar", "enum", "set") || name.endsWith("text");
    }

    boolean isGeometry() {
        return is(
                "geometry",
                "point",
                "linestring",
                "polygon",
                "multipoint",
                "multilinestring",
                "multipolygon",
                "geometrycollection");
    }

    /** Whether only a part of its values can be in a key. */
    boolean isLarge() {
        return name.endsWith("text") || name.endsWith("blob") || is("json") || isGeometry();
    }

    /** Whether it stores text as the UTF-8 that it is given. */
    boolean storesUtf8() {
        return charset.startsWith("utf8");
    }

    int size(int absent) {
        return arguments.isEmpty() ? absent : Integer.parseInt(arguments.replaceFirst(",.*", ""));
    }

    int scale(int absent) {
        return arguments.contains(",") ? Integer.parseInt(arguments.replaceFirst(".*,", "")) : absent;
    }

    /** Of an integer type; 0 for any other. */
    int integerBits() {
        return switch (name) {
            case "tinyint" -> 8;
            case "smallint" -> 16;
            case "mediumint" -> 24;
            case "int" -> 32;
            case "bigint" -> 64;
            default -> 0;
        };
    }

    /** The most bytes in a value of a TEXT or BLOB type. */
    int largeBytes() {
        return switch (name) {
            case "tinytext", "tinyblob" -> 0xFF;
            case "text", "blob" -> 0xFFFF;
            case "mediumtext", "mediumblob" -> 0xFFFFFF;
            default -> Integer.MAX_VALUE;
        };
    }

    int bytesPerCharacter() {
        return switch (charset) {
            case "utf8mb4", "utf16", "utf16le", "utf32", "gb18030" -> 4;
            case "utf8", "utf8mb3", "ujis", "eucjpms" -> 3;
            case "ucs2", "big5", "gbk", "gb2312", "sjis", "cp932", "euckr" -> 2;
            default -> 1;
        };
    }

    /** The members of an ENUM or a SET, in order. */
    List<String> labels() {
        return LABEL.matcher(arguments)
                .results()
                .map(label -> ESCAPE.matcher(label.group(1))
                        .replaceAll(escape -> Matcher.quoteReplacement(
                                switch (escape.group().charAt(1)) {
                                    case '0' -> "\0";
                                    case 'n' -> "\n";
                                    case 'r' -> "\r";
                                    case 't' -> "\t";
                                    case 'Z' -> "\032";
                                    default -> escape.group().substring(1);
                                })))
                .toList();
    }

    MysqlType resized(String newName, String newArguments) {
        return new MysqlType(newName, newArguments, unsigned, zerofill, charset, collation);
    }

    MysqlType collated(String newCollation) {
        return new MysqlType(name, arguments, unsigned, zerofill, newCollation.replaceFirst("_.*", ""), newCollation);
    }

    NativeType nativeType() {
        String sized = name + (arguments.isEmpty() ? "" : "(" + arguments + ")");
        String sign = unsigned ? " unsigned" : "";
        String characters = charset.isEmpty() ? "" : " CHARACTER SET " + charset;
        return new NativeType(
                FAMILY,
                sized
                        + sign
                        + (zerofill ? " zerofill" : "")
                        + characters
                        + (collation.isEmpty() ? "" : " COLLATE " + collation),
                (integerBits() > 0 ? name : sized) + sign + characters);
    }

    /** The narrowest shared type that holds all its values. {@link MysqlEncoder} knows the rest of its limits. */
    ColumnType columnType() {
        int bits = integerBits();
        if (bits > 0) {
            return unsigned && bits == Long.SIZE
                    ? new ColumnType(Kind.DECIMAL, 20, 0)
                    : ColumnType.sized(Kind.INTEGER, Integer.highestOneBit(unsigned || bits == 24 ? 2 * bits : bits));
        }
        return switch (name) {
            case "year" -> ColumnType.sized(Kind.INTEGER, Short.SIZE);
            case "decimal" -> new ColumnType(Kind.DECIMAL, size(10), scale(0));
            case "float" -> ColumnType.sized(Kind.FLOAT, Float.SIZE);
            case "double" -> ColumnType.sized(Kind.FLOAT, Double.SIZE);
            case "bit" -> ColumnType.sized(Kind.BITS, size(1));
            case "char", "varchar" -> ColumnType.sized(Kind.TEXT, size(1));
            case "binary", "varbinary" -> ColumnType.sized(Kind.BYTES, size(1));
            case "date" -> ColumnType.of(Kind.DATE);
            case "time" -> new ColumnType(Kind.SPAN, 0, size(0));
            case "datetime" -> new ColumnType(Kind.TIMESTAMP, 0, size(0));
            case "timestamp" -> new ColumnType(Kind.INSTANT, 0, size(0));
            case "uuid" -> ColumnType.of(Kind.UUID);
            case "json", "inet4", "inet6" -> ColumnType.of(Kind.TEXT);
            default -> ColumnType.of(isText() ? Kind.TEXT : isLarge() || is("vector") ? Kind.BYTES : Kind.OTHER);
        };
    }

    TargetColumn columnFor(Column source) {
        return TargetColumn.created(source, columnType(), nativeType());
    }
}
