package dev.longshore.jdbc.mysql;

import dev.longshore.jdbc.engine.Database;
import dev.longshore.jdbc.engine.Layout;
import dev.longshore.protocol.Publication;
import dev.longshore.spi.Feed;
import dev.longshore.spi.RowWriter;
import dev.longshore.spi.ValueWriter;
import java.sql.SQLException;

/** Fills a table through LOAD DATA LOCAL, or with INSERTs where the server forbids that. */
public final class LoadData implements RowWriter {
    private final Database database;
    private final Layout layout;
    private final MysqlRows out;
    private final boolean mariaDb;

    private record Server(boolean takesLoadData, long maxPacketBytes) {}

    private LoadData(Database database, Layout layout, MysqlRows out, boolean mariaDb) {
        this.database = database;
        this.layout = layout;
        this.out = out;
        this.mariaDb = mariaDb;
    }

    /** Runs in the caller's transaction, which must be rolled back if this fails. */
    public static Publication fill(Database database, String table, Layout layout, Feed feed) throws SQLException {
        database.expectPromptAnswers();
        org.mariadb.jdbc.client.Context driver =
                database.connection().unwrap(org.mariadb.jdbc.Connection.class).getContext();
        Server server = database.query(
                        "SELECT @@local_infile, @@max_allowed_packet",
                        row -> new Server(row.getBoolean(1), row.getLong(2)))
                .get(0);
        try (LoadDataStatements statements = LoadDataStatements.open(database, layout);
                MysqlRows out = server.takesLoadData()
                        ? new LoadDataRows(new LoadDataPipe(statements, table))
                        : new LoadDataInserts(statements, table, server.maxPacketBytes())) {
            long bytes = feed.into(() ->
                    new LoadData(database, layout, out, driver.getVersion().isMariaDBServer()));
            return new Publication(layout.name(), out.finish(), bytes);
        }
    }

    @Override
    public ValueWriter column(int index) {
        return layout.writer(index, new MysqlEncoder(out, layout, index, mariaDb));
    }

    @Override
    public void endRow() {
        try {
            out.endRow();
        } catch (SQLException e) {
            throw database.failure("writing table " + layout.name(), e);
        }
    }
}
