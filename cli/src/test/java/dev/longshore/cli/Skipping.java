package dev.longshore.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.api.Assumptions;

/** For tests that need something which not every machine has. */
final class Skipping {
    private Skipping() {}

    /** Skips aloud, in words that {@code deploy/dev/check} repeats at its end, but fails in CI. */
    static void ifThereIs(Optional<String> obstacle, String what) {
        obstacle.ifPresent(why -> {
            assertThat(System.getenv("CI"))
                    .as("CI may not skip %s: %s", what, why)
                    .isNotEqualTo("true");
            String sentence = "SKIPPED: " + what + ", because " + why.replaceAll("\\s+", " ");
            System.err.println(sentence);
            Assumptions.abort(sentence);
        });
    }
}
