package dev.longshore.servers;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * A statement on its way through a {@link FaultProxy}.
 *
 * @param client the address that it came from
 * @param earlier the latest statements of this connection since it last began or ended a transaction
 */
public record SentStatement(String client, String sql, List<String> earlier) {
    public SentStatement {
        earlier = List.copyOf(earlier);
    }

    /** Any statement in which the regular expression is found. */
    public static Predicate<SentStatement> matching(String regex) {
        Predicate<String> found = Pattern.compile(regex, Pattern.DOTALL).asPredicate();
        return sent -> found.test(sent.sql());
    }

    /** The COMMIT of a transaction that held a statement in which the regular expression is found. */
    public static Predicate<SentStatement> commitAfter(String regex) {
        Predicate<String> found = Pattern.compile(regex, Pattern.DOTALL).asPredicate();
        return sent ->
                sent.sql().equalsIgnoreCase("COMMIT") && sent.earlier().stream().anyMatch(found);
    }
}
