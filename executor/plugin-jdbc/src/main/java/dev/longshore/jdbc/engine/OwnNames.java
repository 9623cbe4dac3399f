package dev.longshore.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names of one job's tables in a target. The longest takes 55 bytes.
 *
 * @param compact whether they must do with 30
 */
public record OwnNames(String owner, boolean compact) {
    static final String PREFIX = "_longshore";
    private static final Pattern RECORDS = Pattern.compile(PREFIX + "_([0-9a-f]{12})_tables");
    private static final int LONGEST = 55;

    /** The tables that go with a staging table. */
    enum Beside {
        TRANSFORMED("t"),
        REJECTS("r"),
        /** Becomes {@link #MARKER} in the RENAME that publishes. */
        FUTURE_MARKER("f"),
        MARKER("m");

        private final String suffix;

        Beside(String suffix) {
            this.suffix = suffix;
        }

        String of(String staging) {
            return staging + suffix;
        }
    }

    public static OwnNames of(String owner, TargetDialect dialect) {
        return new OwnNames(owner, dialect.maxNameBytes() < LONGEST);
    }

    static boolean isOwn(String table) {
        return table.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
    }

    /** The job whose records these are, if the table is a job's records. */
    Optional<OwnNames> ofRecords(String table) {
        Matcher matcher = RECORDS.matcher(table);
        return matcher.matches() ? Optional.of(new OwnNames(matcher.group(1), compact)) : Optional.empty();
    }

    String prefix() {
        return PREFIX + "_" + owner + "_";
    }

    public String records() {
        return prefix() + "tables";
    }

    String receipts() {
        return prefix() + (compact ? "slices" : "receipts");
    }

    String staging(String table, long epoch) {
        if (compact) {
            String digits = Long.toUnsignedString(hash(epoch + " " + table), Character.MAX_RADIX);
            return prefix() + digits.substring(digits.length() - 5);
        }
        return prefix() + Long.toUnsignedString(epoch, Character.MAX_RADIX) + "_"
                + HexFormat.of().toHexDigits(hash(table));
    }

    private static long hash(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getLeastSignificantBits();
    }
}
