package dev.longshore.protocol;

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
     */
    record Inspected(List<InspectedTable> tables, int maxConnections, boolean sharesSnapshots) implements Outcome {}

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
