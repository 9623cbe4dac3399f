package dev.longshore.sidecar;

import dev.longshore.protocol.JobDefinition;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.TableRef;
import dev.longshore.protocol.TableRule;
import dev.longshore.spi.Feed;
import dev.longshore.spi.Selection;
import dev.longshore.spi.Source;
import dev.longshore.spi.SourceTable;
import dev.longshore.spi.Target;
import dev.longshore.spi.TargetTable;

/** What a job's rules make of each of its tables: what the source reads, and what the target is told. */
final class JobTables {
    private final JobDefinition job;
    private final Source source;

    @SuppressWarnings("UnusedVariable")
    private final Target target;

    JobTables(JobDefinition job, Source source, Target target) {
        this.job = job;
        this.source = source;
        this.target = target;
    }

    SourceTable describe(TableRef table) {
        return source.describe(Selection.of(table.source()));
    }

    /** For checking, staging or loading it whole. */
    TargetTable toStage(TableRef table, SourceTable described) {
        return toWrite(table, described);
    }

    /** For a split of a table that is staged. Asks neither database. */
    TargetTable toWrite(TableRef table, SourceTable described) {
        TableRule rule = job.tables().get(table.rule());
        return new TargetTable(table.target(), described.shape(), rule.mode(), rule.write());
    }

    Feed feed(SourceTable table, Split split, TaskMeter meter) {
        return sink -> {
            long before = meter.bytes();
            source.read(table, split, sink, meter);
            return meter.bytes() - before;
        };
    }
}
