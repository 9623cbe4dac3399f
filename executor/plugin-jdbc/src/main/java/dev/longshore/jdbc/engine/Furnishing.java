package dev.longshore.jdbc.engine;

import dev.longshore.protocol.Reason;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the statements that give a created table its defaults and indexes. One that the target refuses is left out. */
public final class Furnishing {
    private static final Logger LOG = LoggerFactory.getLogger(Furnishing.class);

    /** What a server says of an object that it lacks or a statement that it can't take, as opposed to trouble that passes. */
    private static final Set<Reason> REFUSALS = EnumSet.of(
            Reason.DATABASE_ERROR,
            Reason.BAD_VALUE,
            Reason.CONSTRAINT_VIOLATED,
            Reason.TABLE_NOT_FOUND,
            Reason.UNUSABLE_DATABASE,
            Reason.PERMISSION_DENIED);

    private Furnishing() {}

    /** @param table the one that has the layout's rows: the target or its staging */
    public static void run(Database database, TargetDialect dialect, String table, Layout layout) throws SQLException {
        for (String sql : dialect.furnish(database, table, layout)) {
            Connection connection = database.connection();
            boolean guarded = !connection.getAutoCommit()
                    && dialect.hasSavepoints()
                    && dialect.creation().transactional();
            Savepoint before = guarded ? connection.setSavepoint() : null;
            try {
                database.execute(sql);
            } catch (SQLException e) {
                if (!REFUSALS.contains(database.reason(e)) || !goesOn(database, dialect, before)) {
                    throw e;
                }
                LOG.warn(
                        "Table {} is created without this, which the target refuses: {} ({})",
                        layout.name(),
                        sql,
                        dialect.explain(e).lines().findFirst().orElse(""));
            }
            if (before != null) {
                connection.releaseSavepoint(before);
            }
        }
    }

    /** Without a savepoint, an error may have ended the transaction. */
    private static boolean goesOn(Database database, TargetDialect dialect, @Nullable Savepoint before) {
        try {
            if (before != null) {
                database.connection().rollback(before);
            } else {
                database.execute(dialect.oneRow("1"));
            }
            return true;
        } catch (SQLException e) {
            return false;
        }
    }
}
