package dev.longshore.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.jdbc.Loads.Route;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.Relation;
import dev.longshore.spi.Source;
import dev.longshore.spi.Target;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A target whose file isn't there yet. */
final class FileTargetTest {
    @ParameterizedTest
    @ValueSource(
            strings = {"jdbc:sqlite:%s", "jdbc:sqlite:file:%s?cache=private", "jdbc:h2:%s;DATABASE_TO_UPPER=FALSE"})
    void planningCreatesNoFileAndLoadingDoes(String url, @TempDir Path sources, @TempDir Path folder) {
        TestDatabase from = TestDatabase.Engine.SQLITE
                .create(sources)
                .execute("CREATE TABLE t (id INTEGER PRIMARY KEY)", "INSERT INTO t VALUES (7)");
        TestDatabase to = new TestDatabase(url.formatted(folder.resolve("new")), Optional.empty());
        try (Source source = from.source();
                Target early = to.target()) {
            assertThat(early.list()).isEmpty();
            assertThat(early.survey().published()).isEmpty();
            assertThat(early.check(Loads.table(source.describe("t"), Mode.CREATE)))
                    .isNotEmpty();
            early.forget();
            assertThat(folder).isEmptyDirectory();

            Loads.load(from, to, Mode.CREATE, Route.STAGED, "t");
            assertThat(early.list()).extracting(Relation::name).containsExactly("t");
        }
        assertThat(to.query("SELECT id FROM t")).containsExactly("7");
    }

    @Test
    void aMissingFolderIsRefusedWhenPlanning(@TempDir Path folder) {
        TestDatabase to = new TestDatabase("jdbc:sqlite:" + folder.resolve("nowhere/new"), Optional.empty());
        Loads.assertFails(Reason.UNUSABLE_DATABASE, to::target, "target.url");
    }
}
