package dev.longshore.protocol;

/** The target's record that this job has published a table. */
public record Publication(String target, long rows, long bytes, long rejectedRows) {
    public Publication(String target, long rows, long bytes) {
        this(target, rows, bytes, 0);
    }
}
