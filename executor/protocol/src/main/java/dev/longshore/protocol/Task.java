package dev.longshore.protocol;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.Optional;

/**
 * One piece of work for one lane. Any task may run twice. Tables that share a snapshot and are published together form
 * a unit; most units have one table. A task without a snapshot reads at its own moment.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(Task.Inspect.class),
    @JsonSubTypes.Type(Task.Prepare.class),
    @JsonSubTypes.Type(Task.Align.class),
    @JsonSubTypes.Type(Task.Open.class),
    @JsonSubTypes.Type(Task.Load.class),
    @JsonSubTypes.Type(Task.Publish.class),
    @JsonSubTypes.Type(Task.LoadGroup.class),
    @JsonSubTypes.Type(Task.Abort.class),
    @JsonSubTypes.Type(Task.Forget.class)
})
public sealed interface Task {
    /**
     * Chooses the tables, sizes and checks them, and writes nothing. Ends in {@link Outcome.Inspected}. A fault of the
     * manifest, such as a table that doesn't exist, fails the task; a fault of one table is that table's problem.
     *
     * @param explain whether to list the statements that the target would run
     */
    record Inspect(boolean explain) implements Task {}

    /** Creates the job's records in the target if missing, and sweeps what has expired. Ends in {@link Outcome.Surveyed}. */
    record Prepare() implements Task {}

    /**
     * Takes this epoch's snapshot of a unit, on a source whose snapshots can't be joined. It goes to several lanes of
     * one sidecar at once. Ends in {@link Outcome.Aligned}.
     *
     * @param lanes how many get it
     */
    record Align(long epoch, List<TableRef> tables, int lanes) implements Task {}

    /**
     * Cuts a unit's tables and creates their staging for this epoch, or finds both there. Ends in
     * {@link Outcome.Opened}, or in {@link Outcome.Published} if the unit already is.
     *
     * @param slices how many to aim at, for each table
     */
    record Open(long epoch, Optional<Snapshot> snapshot, List<TableRef> tables, List<Integer> slices) implements Task {}

    /**
     * Stages one split. Ends in {@link Outcome.Loaded}.
     *
     * @param retry whether an earlier attempt may have committed, so that the receipts are worth reading first
     */
    record Load(long epoch, Optional<Snapshot> snapshot, TableRef table, Split split, boolean retry) implements Task {}

    /** Publishes a unit from this epoch's staging. Ends in {@link Outcome.Published}. */
    record Publish(long epoch, List<TableRef> tables) implements Task {}

    /**
     * Loads and publishes small units, one after the other. Ends in {@link Outcome.Published}, which leaves out the
     * units after the first that failed.
     */
    record LoadGroup(long epoch, Optional<Snapshot> snapshot, List<List<TableRef>> units) implements Task {}

    /**
     * Drops staging so that no late writer can commit. Ends in {@link Outcome.Surveyed}.
     *
     * @param tables empty for all of the job's
     */
    record Abort(List<TableRef> tables) implements Task {}

    /** Drops all that the job has left in the target, its records too. Ends in {@link Outcome.Forgotten}. */
    record Forget() implements Task {}
}
