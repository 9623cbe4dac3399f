package dev.longshore.jdbc.engine;

import dev.longshore.spi.Relation;
import dev.longshore.spi.Session;
import java.sql.SQLException;
import java.util.List;

/** What sources and targets have in common: one {@link Database}, and the list of its tables. */
public abstract class JdbcSession implements Session {
    protected final Database database;

    protected JdbcSession(Database database) {
        this.database = database;
    }

    protected final List<Relation> relations() throws SQLException {
        return database.dialect().relations(database).stream()
                .filter(relation -> !OwnNames.isOwn(relation.name()))
                .toList();
    }

    @Override
    public final int maxSessions() {
        return database.dialect().maxSessions();
    }

    @Override
    public final void keepAlive() {
        database.keepAlive();
    }

    @Override
    public final boolean broken() {
        return database.broken();
    }

    @Override
    public final void abandon() {
        database.abandon();
    }

    @Override
    public final void close() {
        database.close();
    }
}
