package dev.longshore.sidecar;

import static dev.longshore.sidecar.ScriptedOperator.first;
import static dev.longshore.sidecar.ScriptedOperator.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Failure;
import dev.longshore.protocol.InspectedTable;
import dev.longshore.protocol.Outcome;
import dev.longshore.protocol.Publication;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Receipt;
import dev.longshore.protocol.Snapshot;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.Staging;
import dev.longshore.protocol.TableRef;
import dev.longshore.protocol.Task;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.Relation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TasksTest {
    private static final Task OPEN = new Task.Open(1, first(1), List.of(table("orders")), List.of(3));

    private ScriptedOperator operator;
    private MemoryPlugin plugin;

    @BeforeEach
    void start(@TempDir Path secrets) throws IOException {
        operator = new ScriptedOperator(secrets);
        plugin = operator.plugin;
        plugin.addTable("customers", 2);
        plugin.addTable("items", 3);
        plugin.addTable("orders", 5, "customers", "orders", "elsewhere");
    }

    @AfterEach
    void stop() {
        operator.close();
    }

    private Cut open() {
        return ((Outcome.Opened) operator.run(1, 1, OPEN)).tables().get(0).cut();
    }

    private Outcome load(Split split, boolean retry) {
        return operator.run(1, 1, new Task.Load(1, first(1), table("orders"), split, retry));
    }

    @Test
    void inspectionTiesTablesAtBothEndsAndKeepsAProblemToItsTable() {
        plugin.targetRelations.add(new Relation("ORDERS", Relation.Kind.TABLE, List.of("ITEMS")));
        plugin.published.put("customers", new Publication("customers", 2, 20));
        plugin.hooks.put("check items", session -> {
            throw new LoadException(Reason.TARGET_NOT_EMPTY, "Holds rows.");
        });

        var inspected = (Outcome.Inspected) operator.run(1, 0, new Task.Inspect(true));

        assertThat(inspected.maxConnections()).isEqualTo(3);
        assertThat(plugin.calls).doesNotContain("check customers", "prepare");
        assertThat(inspected.tables().get(1).problem()).contains(new Failure(Reason.TARGET_NOT_EMPTY, "Holds rows."));
        assertThat(inspected.tables().get(2))
                .isEqualTo(new InspectedTable(
                        table("orders"),
                        50,
                        true,
                        "page ranges",
                        List.of("customers", "items"),
                        List.of("create orders"),
                        Optional.empty()));
    }

    @Test
    void lostConnectionFailsTheWholeInspection() {
        plugin.hooks.put("describe items", session -> {
            throw new LoadException(Reason.CONNECTION_LOST, "Lost.");
        });
        assertThat(operator.fail(1, 0, new Task.Inspect(false)).reason()).isEqualTo(Reason.CONNECTION_LOST);
    }

    @Test
    void splitsShareOneDescriptionAndOneSnapshot() {
        Cut cut = open();
        assertThat(load(cut.split(0, 1), false)).isEqualTo(new Outcome.Loaded(List.of(new Receipt(0, 1, 5, 50))));
        assertThat(load(cut.split(1, 3), false)).isEqualTo(new Outcome.Loaded(List.of(new Receipt(1, 3, 5, 50))));
        assertThat(plugin.calls).containsOnlyOnce("describe orders", "begin", "open source", "open target");

        var publication = new Outcome.Published(List.of(new Publication("orders", 10, 100)), Optional.empty());
        assertThat(operator.run(1, 0, new Task.Publish(1, List.of(table("orders")))))
                .isEqualTo(publication);
        assertThat(plugin.calls).contains("end");
        assertThat(operator.run(1, 1, OPEN)).isEqualTo(publication);
    }

    @Test
    void newEpochDescribesTheTableAgain() {
        Cut cut = open();
        operator.run(1, 2, new Task.Load(2, first(2), table("orders"), cut.split(0, 3), false));
        assertThat(plugin.calls).containsSubsequence("begin", "describe orders", "end", "begin", "describe orders");
    }

    @Test
    void secondAttemptAtASplitReturnsAllReceipts() {
        Cut cut = open();
        load(cut.split(0, 2), false);
        load(cut.split(2, 3), false);
        var all = new Outcome.Loaded(plugin.staged.get("orders").receipts());

        assertThat(load(cut.split(1, 2), true)).isEqualTo(all);
        assertThat(plugin.count("read orders")).isEqualTo(2);
        assertThat(load(cut.split(0, 2), false)).isEqualTo(all);
        assertThat(operator.run(1, 1, OPEN)).isEqualTo(new Outcome.Opened(List.of(new Staging(cut, all.receipts()))));
        assertThat(plugin.calls).containsOnlyOnce("cut orders");
    }

    @Test
    void retryAfterAnAbortFindsTheStagingLost() {
        Cut cut = open();
        operator.run(1, 1, new Task.Abort(List.of(table("orders"))));
        assertThat(((Outcome.Failed) load(cut.split(0, 1), true)).failure().reason())
                .isEqualTo(Reason.STAGING_LOST);
    }

    @Test
    void groupSkipsWhatIsPublishedAndStopsAtItsFirstFailure() {
        plugin.addTable("last", 1);
        plugin.published.put("customers", new Publication("customers", 2, 20));
        plugin.hooks.put("read orders", session -> {
            throw new LoadException(Reason.BAD_VALUE, "Bad.");
        });
        List<List<TableRef>> units = Stream.of("customers", "items", "orders", "last")
                .map(name -> List.of(table(name)))
                .toList();

        assertThat(operator.run(1, 1, new Task.LoadGroup(1, first(1), units)))
                .isEqualTo(new Outcome.Published(
                        List.of(new Publication("customers", 2, 20), new Publication("items", 3, 30)),
                        Optional.of(new Failure(Reason.BAD_VALUE, "Bad."))));
        assertThat(plugin.calls).doesNotContain("describe customers", "describe last");
    }

    @Test
    void laneJoinsThroughTokensOrLosesTheSnapshot() {
        Split split = open().split(0, 1);
        Function<List<String>, Task> joining =
                tokens -> new Task.Load(1, Optional.of(new Snapshot(1, false, tokens)), table("orders"), split, false);

        assertThat(operator.fail(2, 1, joining.apply(List.of())).reason()).isEqualTo(Reason.SNAPSHOT_LOST);
        operator.run(2, 1, joining.apply(List.of("first")));
        assertThat(operator.untilLane(2, lane -> lane.epoch() == 1).token()).isEqualTo("joined");
        assertThat(plugin.calls).containsOnlyOnce("begin", "join [first]");
    }
}
