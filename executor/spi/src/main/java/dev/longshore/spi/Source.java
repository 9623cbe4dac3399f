package dev.longshore.spi;

import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Split;
import dev.longshore.protocol.SplitRule;
import java.util.List;

/** A database to read from. Between calls it holds no lock on a table. */
public interface Source extends Session {
    /** The schema's tables and views, without Longshore's own. */
    List<Relation> list();

    /** Under the snapshot, if one is held. */
    SourceTable describe(String name);

    default SourceTable describe(Selection selection) {
        return describe(selection.name());
    }

    default Blueprint blueprint(SourceTable table) {
        return Blueprint.NONE;
    }

    /** Refuses a split column that the table lacks or can't be sorted by. It may have to run a view. */
    Estimate estimate(SourceTable table, SplitRule rule);

    boolean sharesSnapshots();

    /** Takes a snapshot, and returns a token by which others can join it while this session holds it, or "". */
    String beginSnapshot();

    /** Joins through the first token that still works, and returns this session's own. */
    String joinSnapshot(List<String> tokens);

    void endSnapshot();

    /** Into about this many slices: fewer if it has too few values, more around skew, one if it can't be cut. */
    Cut cut(SourceTable table, SplitRule rule, int slices);

    /**
     * Pushes the split's rows into the sink, as of the snapshot if one is held. It returns only if they were all of
     * them. If the sink fails, the snapshot survives.
     */
    void read(SourceTable table, Split split, Sink sink, Meter meter);
}
