package dev.longshore.jdbc.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Mode;
import dev.longshore.spi.Column;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.ColumnType.Kind;
import dev.longshore.spi.NativeType;
import dev.longshore.spi.TableShape;
import dev.longshore.spi.TargetTable;
import java.util.List;
import org.junit.jupiter.api.Test;

final class StagingPlanTest {
    /** As a target may hold it from an earlier release. Never change this text; add another for a new format. */
    private static final String FORMAT_1 = """
            {"layout": {
              "table": {"name": "t", "mode": "APPEND", "shape": {"primaryKey": ["id"], "columns": [
                {"name": "id", "nullable": false, "type": {"kind": "DECIMAL", "size": 5, "scale": 2},
                 "nativeType": {"family": "h2", "declared": "D", "encoding": "E"}}]}},
              "columns": [{"stagingType": "S", "filling": "DEFAULT", "column":
                {"name": "id", "nullable": false, "type": {"kind": "DECIMAL", "size": 5, "scale": 2},
                 "nativeType": {"family": "h2", "declared": "D", "encoding": "E"}}}],
              "exists": true},
             "cut": {"method": "COLUMN", "column": "id", "nullSlice": true, "bounds": ["7"], "estimatedBytes": [1, 2, 3]}}""";

    @Test
    void theFirstStoredFormatOpensWhole() {
        Column column = new Column("id", new ColumnType(Kind.DECIMAL, 5, 2), false, new NativeType("h2", "D", "E"));
        TargetTable table = new TargetTable("t", new TableShape(List.of(column), List.of("id")), Mode.APPEND);

        assertThat(StagingPlan.fromJson(FORMAT_1))
                .isEqualTo(new StagingPlan(
                        new Layout(table, List.of(new TargetColumn(column, "S", TargetColumn.Filling.DEFAULT)), true),
                        new Cut(Cut.Method.COLUMN, "id", true, List.of("7"), List.of(1L, 2L, 3L))));
    }
}
