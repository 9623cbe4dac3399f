package dev.longshore.cli;

import java.io.InputStream;
import java.io.PrintStream;
import java.util.regex.Pattern;

/**
 * Where a command reads and writes: results to {@code out}, progress and errors to {@code err}.
 *
 * @param terminal whether a person is watching
 * @param ownsProcess whether the command may take over signals and the standard streams
 */
record Console(InputStream in, PrintStream out, PrintStream err, boolean terminal, boolean ownsProcess) {
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    void print(String line) {
        out.println(printable(line));
    }

    void note(String line) {
        err.println(printable(line));
    }

    void error(String sentence) {
        note("error: " + sentence);
    }

    /** Names come from databases, and must not be able to move the cursor. */
    static String printable(String text) {
        return CONTROL.matcher(text).replaceAll(" ");
    }
}
