package dev.longshore.jdbc.blueprints;

import dev.longshore.spi.Blueprint.Piece;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A stretch of the SQL in which a database describes its own tables, as tokens. */
public final class Ddl {
    private static final String REST = "|[\\w$\\P{ASCII}]++|::|\\S";
    private static final String NAMES = "|(?:\"[^\"]*+\")++|(?:`[^`]*+`)++";
    private static final String STRINGS = "|(?:'[^']*+')++";
    private static final String COMMENTS = "(--[^\\n]*+|/\\*.*?(?:\\*/|\\z))";

    /** How a database quotes. A pattern's first group is a comment. */
    public enum Quoting {
        STANDARD(COMMENTS + STRINGS + NAMES),
        BRACKETS(COMMENTS + STRINGS + NAMES + "|\\[[^]]*+]"),
        /** MySQL's comments hold code, such as INVISIBLE. */
        BACKSLASHES("(/\\*M?!\\d*+|\\*/)|'(?:[^'\\\\]++|\\\\.|'')*+'" + NAMES);

        @SuppressWarnings("ImmutableEnumChecker") // A Pattern is immutable.
        private final Pattern token;

        Quoting(String quoted) {
            this.token = Pattern.compile(quoted + REST, Pattern.DOTALL);
        }
    }

    /** @param depth how many parentheses are open around it; a parenthesis is outside itself */
    private record Token(String text, boolean spaced, int depth) {}

    private final List<Token> tokens;

    private Ddl(List<Token> tokens) {
        this.tokens = tokens;
    }

    public static Ddl of(String sql, Quoting quoting) {
        List<Token> tokens = new ArrayList<>();
        Matcher matcher = quoting.token.matcher(sql);
        int end = 0;
        int depth = 0;
        while (matcher.find()) {
            String text = matcher.group();
            if (matcher.group(1) == null && !text.equals(";")) {
                depth -= text.equals(")") || text.equals("]") || text.equals("}") ? 1 : 0;
                tokens.add(new Token(text, matcher.start() > end, depth));
                depth += text.equals("(") || text.equals("[") || text.equals("{") ? 1 : 0;
                end = matcher.end();
            }
        }
        return new Ddl(tokens);
    }

    public int size() {
        return tokens.size();
    }

    /** In upper case; empty beyond either end. */
    String word(int index) {
        return index < 0 || index >= size() ? "" : tokens.get(index).text().toUpperCase(Locale.ROOT);
    }

    /** The token without its quotes. */
    public String name(int index) {
        String text = tokens.get(index).text();
        String quote = text.substring(0, 1);
        return text.length() > 1 && "\"`'[".contains(quote)
                ? text.substring(1, text.length() - 1).replace(quote.equals("[") ? "]]" : quote + quote, quote)
                : text;
    }

    /** Where the first of these words stands, outside parentheses; the size if none does. */
    int find(int from, Set<String> words) {
        int at = from;
        while (at < size() && !(tokens.get(at).depth() == tokens.get(0).depth() && words.contains(word(at)))) {
            at++;
        }
        return Math.min(at, size());
    }

    public boolean has(String word) {
        return find(0, Set.of(word)) < size();
    }

    /** The name that follows the word; empty if the word isn't there. */
    public Optional<String> nameAfter(String word) {
        return Optional.of(find(0, Set.of(word)) + 1).filter(at -> at < size()).map(this::name);
    }

    Ddl part(int from, int to) {
        return new Ddl(tokens.subList(from, to));
    }

    /** From the first such word on. */
    Ddl from(String word) {
        return part(find(0, Set.of(word)), size());
    }

    /** What commas set apart within the first parentheses: the columns and constraints of a CREATE TABLE. */
    public List<Ddl> items() {
        List<Ddl> items = new ArrayList<>();
        int open = find(0, Set.of("("));
        int close = find(open, Set.of(")"));
        int start = open + 1;
        for (int at = start; at <= close && at < size(); at++) {
            if (at == close
                    || (word(at).equals(",")
                            && tokens.get(at).depth() == tokens.get(open).depth() + 1)) {
                items.add(part(start, at));
                start = at + 1;
            }
        }
        return items;
    }

    String text() {
        return pieces(name -> Optional.empty()).stream().map(Piece::text).collect(Collectors.joining());
    }

    /** For a database that takes names in any letter case. */
    List<Piece> pieces(Collection<String> columns) {
        return pieces(name -> columns.contains(name)
                ? Optional.of(name)
                : columns.stream().filter(name::equalsIgnoreCase).findFirst());
    }

    /** @param column the column that a name stands for */
    List<Piece> pieces(Function<String, Optional<String>> column) {
        List<Piece> pieces = new ArrayList<>();
        StringBuilder other = new StringBuilder();
        for (int i = 0; i < size(); i++) {
            Token token = tokens.get(i);
            other.append(token.spaced() && i > 0 ? " " : "");
            Optional<String> named = mayNameColumn(i) ? column.apply(name(i)) : Optional.empty();
            if (named.isPresent()) {
                pieces.add(new Piece(other.toString(), ""));
                pieces.add(new Piece(token.text(), named.get()));
                other.setLength(0);
            } else {
                other.append(token.text());
            }
        }
        pieces.add(new Piece(other.toString(), ""));
        return pieces;
    }

    /** Functions, types, collations and the fields of a date have names too. */
    private boolean mayNameColumn(int index) {
        char first = word(index).charAt(0);
        if (first == '`') {
            // A parenthesis that follows holds the length of a prefix.
            return true;
        }
        return (first == '"' || first == '[' || first == '_' || first > 127 || Character.isLetter(first))
                && !Set.of("(", ".").contains(word(index + 1))
                && !Set.of("::", "COLLATE", "USING", "AS").contains(word(index - 1))
                && !(word(index - 2).equals("EXTRACT") && word(index - 1).equals("("));
    }
}
