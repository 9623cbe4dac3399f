package dev.longshore.jdbc.duckdb;

import dev.longshore.protocol.Reason;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Pattern;

/** The driver gives no states or codes, so an error's kind is read from its message. */
final class DuckdbErrors {
    private static final Pattern WRAPPER =
            Pattern.compile("(?s)^.*?(pending query result\\s+Error: |Appender error.*?message: )");

    private DuckdbErrors() {}

    /** Without the statement, which follows the message, or the suggestions. */
    static String explain(SQLException error) {
        return WRAPPER.matcher(String.valueOf(error.getMessage()))
                .replaceFirst("")
                .replaceFirst(
                        "(?s)(\\s+LINE \\d+:|\\s+Did you mean |\\s+Possible solutions:|\\. If this is an unexpected|\\. See also http).*",
                        "")
                // Values stay out of messages.
                .replaceFirst("(?s)(?<=[dD]uplicate key|because key) \".*\"", "")
                .replaceFirst("Table with name (.*) does not exist!", "there is no table \"$1\"");
    }

    static Optional<Reason> classify(SQLException error) {
        String message = explain(error);
        if (message.contains("No space left on device") || message.contains("Disk quota exceeded")) {
            return Optional.of(Reason.OUT_OF_SPACE);
        } else if (message.contains("Could not set lock on file")) {
            return Optional.of(Reason.TOO_MANY_CONNECTIONS);
        } else if (message.contains("Current transaction is aborted")) {
            return Optional.of(Reason.SNAPSHOT_LOST);
        } else if (message.contains("there is no table")) {
            return Optional.of(Reason.TABLE_NOT_FOUND);
        } else if (message.matches(
                "(?is)(Constraint Error|TransactionContext Error: Failed to commit|Failed to append).*(constraint|duplicate).*")) {
            return Optional.of(Reason.CONSTRAINT_VIOLATED);
        } else if (message.matches("(?is)TransactionContext Error:.*conflict.*")) {
            return Optional.of(Reason.LOCK_CONFLICT);
        }
        return Optional.ofNullable(
                switch (message.split(":", 2)[0]) {
                    case "Constraint Error" -> Reason.CONSTRAINT_VIOLATED;
                    case "Conversion Error", "Out of Range Error" -> Reason.BAD_VALUE;
                    case "Permission Error" -> Reason.PERMISSION_DENIED;
                    case "FATAL Error", "Connection was closed" -> Reason.CONNECTION_LOST;
                    default -> null;
                });
    }

    static Optional<String> remedy(SQLException error) {
        String message = explain(error);
        if (message.contains("Out of Memory Error")
                || message.contains("failed to pin block")
                || message.contains("could not allocate block")) {
            return Optional.of("give the job more memory, or raise memory_limit in properties");
        } else if (message.contains("Could not set lock on file")) {
            return Optional.of("close the other program that has the file open");
        } else if (message.contains("different configuration")) {
            return Optional.of("give source and target the same properties, since they are one file");
        } else if (message.contains("disabled by configuration")) {
            return Optional.of("to let SQL read other local files, set enable_external_access to true in properties");
        } else if (message.contains("still referenced by a foreign key")) {
            return Optional.of(
                    "DuckDB can't delete a row or change its indexed columns while another refers to it, even one deleted in the same transaction, so empty the referring table in an earlier job");
        } else if (message.contains("does not exist in the referenced table")) {
            return Optional.of("load the rows that it refers to as well, and those of its own table in an earlier job");
        }
        return Optional.empty();
    }
}
