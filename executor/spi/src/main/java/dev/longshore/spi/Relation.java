package dev.longshore.spi;

import java.util.List;

/**
 * @param references the tables of the same schema that its foreign keys refer to
 */
public record Relation(String name, Kind kind, List<String> references) {
    public enum Kind {
        TABLE,
        VIEW,
        /** Its rows are read through its parent, so only a rule that names it takes it. */
        PARTITION
    }

    public Relation {
        references = List.copyOf(references);
    }
}
