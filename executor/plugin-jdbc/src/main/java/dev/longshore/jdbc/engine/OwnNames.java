package dev.longshore.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names of one job's tables in a target. The longest takes 52 bytes. */
record OwnNames(String owner) {
    static final String PREFIX = "_longshore";
    private static final Pattern RECORDS = Pattern.compile(PREFIX + "_([0-9a-f]{12})_tables");

    static boolean isOwn(String table) {
        return table.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
    }

    /** The job whose records these are, if the table is a job's records. */
    static Optional<OwnNames> ofRecords(String table) {
        Matcher matcher = RECORDS.matcher(table);
        return matcher.matches() ? Optional.of(new OwnNames(matcher.group(1))) : Optional.empty();
    }

    String prefix() {
        return PREFIX + "_" + owner + "_";
    }

    String records() {
        return prefix() + "tables";
    }

    String receipts() {
        return prefix() + "receipts";
    }

    String staging(String table, long epoch) {
        long hash = UUID.nameUUIDFromBytes(table.getBytes(UTF_8)).getLeastSignificantBits();
        return prefix() + Long.toUnsignedString(epoch, Character.MAX_RADIX) + "_"
                + HexFormat.of().toHexDigits(hash);
    }
}
