package dev.longshore.sidecar;

import static dev.longshore.sidecar.ScriptedOperator.PASSWORD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.protocol.Failure;
import dev.longshore.protocol.Outcome;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Task;
import dev.longshore.spi.LoadException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CredentialsTest {
    private static final Task INSPECT = new Task.Inspect(false);

    private ScriptedOperator operator;

    @BeforeEach
    void start(@TempDir Path secrets) throws IOException {
        operator = new ScriptedOperator(secrets);
        operator.plugin.addTable("orders", 1);
        operator.plugin.hooks.put("open source", session -> {
            String given = session.settings.credentials().orElseThrow().password();
            if (!given.equals(PASSWORD)) {
                throw new LoadException(Reason.AUTHENTICATION_FAILED, "The source refused " + given + " today.");
            }
        });
    }

    @AfterEach
    void stop() {
        operator.close();
    }

    @Test
    void missingKeyAndMissingSecretAreNamed() throws IOException {
        Files.delete(operator.secret.resolve("password"));
        assertThat(operator.fail(1, 0, INSPECT))
                .isEqualTo(new Failure(
                        Reason.MISSING_SECRET,
                        "Secret \"reader\" of spec.source.secretRef has no key \"password\", only username;"
                                + " add it, or name another in passwordKey."));
        Files.delete(operator.secret.resolve("username"));
        assertThat(operator.fail(1, 0, INSPECT).message()).contains("\"reader\"", "doesn't exist");
    }

    @Test
    void trailingLineBreakIsPointedOutAndACorrectedSecretIsPickedUp() throws IOException {
        Files.writeString(operator.secret.resolve("password"), PASSWORD + "\n");
        assertThat(operator.fail(1, 0, INSPECT).message())
                .isEqualTo("The source refused *** today; the Secret's password ends in a line break,"
                        + " which counts as part of it.");
        Files.writeString(operator.secret.resolve("password"), PASSWORD);
        assertThat(operator.run(1, 0, INSPECT)).isInstanceOf(Outcome.Inspected.class);
    }

    @Test
    void passwordReachesNeitherAProblemNorTheLog() {
        operator.plugin.hooks.put("check orders", session -> {
            throw new IllegalStateException("driver says\n  password=" + PASSWORD);
        });
        var inspected = (Outcome.Inspected) operator.run(1, 0, INSPECT);
        assertThat(inspected.tables().get(0).problem().orElseThrow().message()).endsWith("driver says password=***.");

        var log = new ByteArrayOutputStream();
        PrintStream scrubbed = operator.sidecar.scrubbing(new PrintStream(log, true, UTF_8));
        scrubbed.print("é " + PASSWORD.substring(0, 3));
        scrubbed.println(PASSWORD.substring(3));
        assertThat(log.toString(UTF_8).strip()).isEqualTo("é ***");
    }

    @Test
    void shortPasswordIsHiddenWithoutGarblingOtherWords() {
        var redactor = new Redactor();
        redactor.hide("ab");
        redactor.hide("");
        assertThat(redactor.scrub("table password=ab;")).isEqualTo("table password=***;");
    }
}
