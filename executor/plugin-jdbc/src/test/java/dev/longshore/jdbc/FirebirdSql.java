package dev.longshore.jdbc;

import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The contract suites' SQL, in which names are in lower case and keywords in upper, as Firebird takes it. */
final class FirebirdSql {
    private static final Pattern TOKEN = Pattern.compile("'[^']*'|\"[^\"]*\"|--.*|\\w+");
    private static final Pattern ROWS = Pattern.compile("(INSERT INTO .* VALUES )(\\(.*\\))");
    /** The columns of Longshore's own tables, and the keywords that some test writes in lower case. */
    private static final Set<String> UNQUOTED = Set.of(
            "expires_at",
            "state",
            "target_table",
            "reason",
            "row_data",
            "insert",
            "into",
            "select",
            "count",
            "from",
            "null");

    private FirebirdSql() {}

    static String of(String sql) {
        return TOKEN.matcher(sql)
                .replaceAll(token -> Matcher.quoteReplacement(
                        token.group().matches("[a-z_][a-z_0-9]*") && !UNQUOTED.contains(token.group())
                                ? '"' + token.group() + '"'
                                : token.group()))
                .replace("ADD COLUMN", "ADD")
                .replace("ON DELETE RESTRICT", "")
                .replaceFirst("^SELECT 1$", "SELECT 1 FROM RDB\\$DATABASE");
    }

    /** An INSERT takes one row. */
    static List<String> statements(String sql) {
        Matcher rows = ROWS.matcher(of(sql));
        return rows.matches()
                ? Stream.of(rows.group(2).split("(?<=\\)), (?=\\()"))
                        .map(row -> rows.group(1) + row)
                        .toList()
                : List.of(of(sql));
    }
}
