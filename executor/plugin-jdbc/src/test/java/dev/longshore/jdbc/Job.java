package dev.longshore.jdbc;

import static dev.longshore.jdbc.Loads.EPOCH;
import static dev.longshore.jdbc.Loads.METER;

import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Mode;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.WriteRule;
import dev.longshore.spi.Feed;
import dev.longshore.spi.Meter;
import dev.longshore.spi.Source;
import dev.longshore.spi.Target;
import dev.longshore.spi.TargetTable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One unit whose tables each have their own mode, driven as a sidecar would. */
record Job(TestDatabase from, TestDatabase to, Loads.Route route, String owner) {
    record Load(String name, Mode mode, WriteRule write) {
        Load(String name, Mode mode) {
            this(name, mode, WriteRule.PLAIN);
        }

        Load by(String... keys) {
            return new Load(
                    name, mode, new WriteRule(List.of(keys), write.replaceWhere(), write.preSql(), write.postSql()));
        }

        Load where(String condition) {
            return new Load(name, mode, new WriteRule(write.keys(), condition, write.preSql(), write.postSql()));
        }

        Load before(String... sql) {
            return new Load(
                    name, mode, new WriteRule(write.keys(), write.replaceWhere(), List.of(sql), write.postSql()));
        }

        Load after(String... sql) {
            return new Load(
                    name, mode, new WriteRule(write.keys(), write.replaceWhere(), write.preSql(), List.of(sql)));
        }

        TargetTable of(Source source) {
            return new TargetTable(name, source.describe(name).shape(), mode, write);
        }
    }

    Job(TestDatabase from, TestDatabase to, Loads.Route route) {
        this(from, to, route, TestDatabase.OWNER);
    }

    static Load append(String table) {
        return new Load(table, Mode.APPEND);
    }

    static Load replace(String table) {
        return new Load(table, Mode.REPLACE);
    }

    static Load replacePartitions(String table) {
        return new Load(table, Mode.REPLACE_PARTITIONS);
    }

    static Load upsert(String table) {
        return new Load(table, Mode.UPSERT);
    }

    List<String> plan(Load... entries) {
        try (Source source = from.source();
                Target target = to.target(owner)) {
            Set<String> names = Stream.of(entries).map(Load::name).collect(Collectors.toSet());
            return Stream.of(entries)
                    .flatMap(entry -> target.check(entry.of(source), names).stream())
                    .toList();
        }
    }

    void run(Load... entries) {
        plan(entries);
        load(() -> {}, METER, entries);
    }

    /** @param ready runs once all that is left is the step that publishes */
    void load(Runnable ready, Meter meter, Load... entries) {
        try (Source source = from.source();
                Target target = to.target(owner)) {
            source.beginSnapshot();
            List<TargetTable> tables =
                    Stream.of(entries).map(entry -> entry.of(source)).toList();
            List<Feed> feeds = tables.stream()
                    .map(table -> Loads.feed(source, source.describe(table.name()), Split.WHOLE))
                    .toList();
            target.prepare();
            try {
                if (route == Loads.Route.WHOLE) {
                    ready.run();
                    target.loadWhole(tables, feeds, EPOCH, meter);
                    return;
                }
                for (int i = 0; i < tables.size(); i++) {
                    target.stage(tables.get(i), EPOCH, Cut.whole(0), METER);
                    target.write(tables.get(i), EPOCH, Split.WHOLE, feeds.get(i), METER);
                }
                ready.run();
                target.publish(tables.stream().map(TargetTable::name).toList(), EPOCH, meter);
            } finally {
                target.forget();
            }
        }
    }
}
