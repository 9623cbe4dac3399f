package dev.longshore.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Reason;
import dev.longshore.protocol.Wire;
import dev.longshore.spi.LoadException;
import java.io.IOException;

/** What staging was made for. It is stored as JSON in format {@link JobRecords#FORMAT}, so no field may be renamed. */
record StagingPlan(Layout layout, Cut cut) {
    String toJson() {
        return new String(Wire.encode(this), UTF_8);
    }

    static StagingPlan fromJson(String json) {
        try {
            return Wire.decode(json.getBytes(UTF_8), StagingPlan.class);
        } catch (IOException e) {
            throw new LoadException(Reason.STAGING_LOST, "The target's record of a staging table can't be read.", e);
        }
    }
}
