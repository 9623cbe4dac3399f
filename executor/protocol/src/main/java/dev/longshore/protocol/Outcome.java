package dev.longshore.protocol;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How a task ended. Any task may end in {@link Failed}. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(Outcome.Inspected.class),
    @JsonSubTypes.Type(Outcome.Surveyed.class),
    @JsonSubTypes.Type(Outcome.Aligned.class),
    @JsonSubTypes.Type(Outcome.Opened.class),
    @JsonSubTypes.Type(Outcome.Loaded.class),
    @JsonSubTypes.Type(Outcome.Published.class),
    @JsonSubTypes.Type(Outcome.Forgotten.class),
    @JsonSubTypes.Type(Outcome.Failed.class)
})
public sealed interface Outcome {
    /**
     * @param maxConnections the most lanes that both ends can take, such as one for SQLite
     * @param sharesSnapshots whether one reader can join another's snapshot
     * @param alignsReaders whether, failing that, readers that start together may get the same one
     * @param whyNotAligned what stands in the way of that, as a clause; empty for a source that never can
     */
    record Inspected(
            List<InspectedTable> tables,
            int maxConnections,
            boolean sharesSnapshots,
            boolean alignsReaders,
            String whyNotAligned)
            implements Outcome {
        public Inspected {
            // An earlier sidecar sends none.
            whyNotAligned = requireNonNullElse(whyNotAligned, "");
        }

        public Inspected(List<InspectedTable> tables, int maxConnections, boolean sharesSnapshots) {
            this(tables, maxConnections, sharesSnapshots, false, "");
        }

        public Inspected aligningUnless(Optional<String> obstacle) {
            return new Inspected(tables, maxConnections, sharesSnapshots, obstacle.isEmpty(), obstacle.orElse(""));
        }
    }

    /**
     * @param joined whether this lane holds the snapshot
     * @param whyFewer why some of the task's lanes don't, as a clause, if this one knows
     */
    record Aligned(boolean joined, String whyFewer) implements Outcome {}

    /** @param stagedEpochs the epoch of each target table that has open staging */
    record Surveyed(List<Publication> published, Map<String, Long> stagedEpochs) implements Outcome {}

    /** In the order of the task's tables. */
    record Opened(List<Staging> tables) implements Outcome {}

    /** @param receipts the split's own, or all of the table's if another attempt had committed some of its slices */
    record Loaded(List<Receipt> receipts) implements Outcome {}

    /** @param failure why the first unit that isn't among the published failed */
    record Published(List<Publication> published, Optional<Failure> failure) implements Outcome {}

    record Forgotten() implements Outcome {}

    record Failed(Failure failure) implements Outcome {}
}
