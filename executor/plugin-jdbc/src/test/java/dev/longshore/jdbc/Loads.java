package dev.longshore.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Publication;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.SplitRule;
import dev.longshore.spi.Feed;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Meter;
import dev.longshore.spi.Source;
import dev.longshore.spi.SourceTable;
import dev.longshore.spi.Target;
import dev.longshore.spi.TargetTable;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Drives the plugin as a sidecar would. */
final class Loads {
    static final long EPOCH = 9_999_999_999_999_999L;
    static final Meter METER = new CountingMeter();

    static class CountingMeter implements Meter {
        long rows;
        long bytes;

        @Override
        public void add(long moreRows, long moreBytes) {
            rows += moreRows;
            bytes += moreBytes;
        }

        @Override
        public void checkLease() {}
    }

    enum Route {
        STAGED,
        WHOLE
    }

    private Loads() {}

    static TargetTable table(SourceTable source, Mode mode) {
        return new TargetTable(source.name(), source.shape(), mode);
    }

    static Feed feed(Source source, SourceTable table, Split split) {
        return sink -> {
            CountingMeter meter = new CountingMeter();
            source.read(table, split, sink, meter);
            return meter.bytes;
        };
    }

    /** A whole job of one unit. It leaves no records, whether it fails or not. */
    static List<Publication> load(TestDatabase from, TestDatabase to, Mode mode, Route route, String... names) {
        try (Source source = from.source();
                Target target = to.target()) {
            source.beginSnapshot();
            List<SourceTable> tables = Stream.of(names).map(source::describe).toList();
            target.prepare();
            try {
                if (route == Route.WHOLE) {
                    return target.loadWhole(
                            tables.stream().map(table -> table(table, mode)).toList(),
                            tables.stream()
                                    .map(table -> feed(source, table, Split.WHOLE))
                                    .toList(),
                            EPOCH,
                            METER);
                }
                tables.forEach(table -> stageAll(source, target, table, mode));
                return target.publish(List.of(names), EPOCH, METER);
            } finally {
                target.forget();
            }
        }
    }

    static void stageAll(Source source, Target target, SourceTable table, Mode mode) {
        Cut cut = source.cut(table, SplitRule.AUTO, 4);
        target.stage(table(table, mode), EPOCH, cut, METER);
        for (int slice = 0; slice < cut.slices(); slice++) {
            Split split = cut.split(slice, slice + 1);
            assertThat(target.write(table(table, mode), EPOCH, split, feed(source, table, split), METER))
                    .isPresent();
        }
    }

    static void assertFails(Reason reason, ThrowingCallable call, String... words) {
        assertThatThrownBy(call).isInstanceOfSatisfying(LoadException.class, e -> {
            assertThat(e.failure().reason()).as(e.getMessage()).isEqualTo(reason);
            assertThat(e.getMessage()).endsWith(".").doesNotContain("\n", ". ");
            Stream.of(words).forEach(word -> assertThat(e.getMessage()).contains(word));
        });
    }
}
