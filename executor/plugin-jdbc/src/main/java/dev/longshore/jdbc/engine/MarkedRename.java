package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Publication;
import dev.longshore.spi.Meter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Publishes new tables where DDL commits by itself but one RENAME can take several tables. A marker table is renamed
 * with each, and stands for its record until that is written.
 */
final class MarkedRename {
    private MarkedRename() {}

    static void publish(
            Database database,
            TargetDialect dialect,
            JobRecords records,
            List<RowMover.Move> moves,
            List<Publication> publications,
            long epoch,
            Meter meter)
            throws SQLException {
        List<String> renames = new ArrayList<>();
        for (RowMover.Move move : moves) {
            String future = OwnNames.Beside.FUTURE_MARKER.of(move.staging());
            new MergeKeys(database, dialect).requireDistinctInNewTable(move);
            Furnishing.run(database, dialect, move.staging(), move.layout());
            database.execute(dialect.createIfMissing(database, future, "marker INTEGER PRIMARY KEY"));
            renames.add(database.qualify(move.staging()) + " TO "
                    + database.qualify(move.layout().name()));
            renames.add(
                    database.qualify(future) + " TO " + database.qualify(OwnNames.Beside.MARKER.of(move.staging())));
        }
        for (Publication publication : publications) {
            records.intendRename(publication, epoch);
        }
        database.connection().commit();
        meter.checkLease();
        database.execute("RENAME TABLE " + String.join(", ", renames));
        for (Publication publication : publications) {
            records.publish(publication, epoch);
        }
    }
}
