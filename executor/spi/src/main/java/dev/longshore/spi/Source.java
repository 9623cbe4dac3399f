package dev.longshore.spi;

import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Split;
import java.util.List;

/** A database to read from. Between calls it holds no lock on a table. */
public interface Source extends Session {
    /** The schema's tables and views, without Longshore's own. */
    List<Relation> list();

    /** Under the snapshot, if one is held. */
    SourceTable describe(String name);

    boolean sharesSnapshots();

    /** Takes a snapshot, and returns a token by which others can join it while this session holds it, or "". */
    String beginSnapshot();

    /** Joins through the first token that still works, and returns this session's own. */
    String joinSnapshot(List<String> tokens);

    void endSnapshot();

    /** Into about this many slices; fewer if the table has too few rows. */
    Cut cut(SourceTable table, int slices);

    /**
     * Pushes the split's rows into the sink, as of the snapshot if one is held. It returns only if they were all of
     * them. If the sink fails, the snapshot survives.
     */
    void read(SourceTable table, Split split, Sink sink, Meter meter);
}
