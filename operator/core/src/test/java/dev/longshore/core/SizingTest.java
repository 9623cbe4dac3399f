package dev.longshore.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizingTest {
    private static final long MIB = 1L << 20;
    private static final long GIB = 1L << 30;
    private static final Sizing DEFAULTS = new Sizing(GIB, 1.7, 50 * MIB, GIB);

    @ParameterizedTest
    @CsvSource({
        "0, 1, 1",
        "49, 1, 1",
        "99, 1, 1",
        "100, 1, 2",
        "1024, 1, 2",
        "1025, 2, 4",
        "5632, 6, 11",
        "11264, 10, 17",
        "102400, 10, 100"
    })
    void connectionsAndSplitsFollowTheSize(long mebibytes, int connections, int splits) {
        assertThat(DEFAULTS.connectionsFor(mebibytes * MIB, 10)).isEqualTo(connections);
        assertThat(DEFAULTS.splitsFor(mebibytes * MIB, connections)).isEqualTo(splits);
    }

    @Test
    void wavesDecideWhereTheMaximumAllows() {
        assertThat(new Sizing(GIB, 2, 50 * MIB, 8 * GIB).splitsFor(96 * GIB, 8)).isEqualTo(16);
        assertThat(new Sizing(GIB, 1.1, 50 * MIB, 8 * GIB).splitsFor(10 * GIB, 10))
                .isEqualTo(11);
    }

    @Test
    void splitsStayWithinTheirBounds() {
        var random = new Random(1);
        for (int round = 0; round < 10_000; round++) {
            long minSize = 1L + random.nextInt(1000);
            var sizing = new Sizing(
                    1 + random.nextInt(100_000),
                    1 + 4 * random.nextDouble(),
                    minSize,
                    minSize * (2 + random.nextInt(50)) + 100);
            long bytes = random.nextInt(5_000_000);
            int splits = sizing.splitsFor(bytes, sizing.connectionsFor(bytes, 1 + random.nextInt(20)));
            assertThat(bytes / splits).isBetween(Math.min(bytes, minSize), sizing.maxSize());
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "'split': {'minSize': '2Gi'} | spec.split.minSize (2 GiB) must not be above maxSize",
                "'split': {'bytesPerConnection': '1GB'} | spec.split.bytesPerConnection must be a size",
                "'split': {'bytesPerConnection': '100m'} | spec.split.bytesPerConnection must be a size",
                "'split': {'maxSize': '1e999999999'} | spec.split.maxSize must be a size",
                "'split': {'maxSize': 0} | spec.split.maxSize must be a size",
                "'maxConcurrency': 0 | spec.maxConcurrency is 0",
                "'tables': [{'as': 'x'}] | spec.tables[0] needs",
            })
    void aWrongFieldIsNamed(String field, String message) {
        assertThatThrownBy(() -> Specs.job("n", "j", "a", "b", field))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"a/x?password=hunter2&", "u:hunter2@a", "a/x?user=u&sslPassword=hunter2&", "a/x;PWD=hunter2;"})
    void aPasswordInAUrlIsRefusedWithoutBeingRepeated(String host) {
        assertThatThrownBy(() -> Specs.job("n", "j", host, "b", ""))
                .hasMessageContaining("spec.source.url holds a password")
                .hasMessageNotContaining("hunter2");
    }
}
