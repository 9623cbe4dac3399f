package dev.longshore.jdbc.engine;

import dev.longshore.spi.Relation;
import dev.longshore.spi.Session;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** What sources and targets have in common: one {@link Database}, and the list of its tables. */
public abstract class JdbcSession implements Session {
    protected final Database database;

    protected JdbcSession(Database database) {
        this.database = database;
    }

    protected final List<Relation> relations() throws SQLException {
        Map<String, Relation.Kind> kinds = new TreeMap<>();
        Map<String, Set<String>> references = new HashMap<>();
        database.query(
                database.dialect().relationsQuery(),
                row -> {
                    String name = row.getString(1);
                    kinds.put(name, Relation.Kind.valueOf(row.getString(2)));
                    String referred = row.getString(3);
                    return referred != null
                            && references
                                    .computeIfAbsent(name, unused -> new TreeSet<>())
                                    .add(referred);
                },
                database.schema());
        return kinds.entrySet().stream()
                .filter(entry -> !OwnNames.isOwn(entry.getKey()))
                .map(entry -> new Relation(
                        entry.getKey(),
                        entry.getValue(),
                        List.copyOf(references.getOrDefault(entry.getKey(), Set.of()))))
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
