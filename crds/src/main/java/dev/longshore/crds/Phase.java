package dev.longshore.crds;

public enum Phase {
    Queued,
    Planning,
    Running,
    Suspended,
    Succeeded,
    Failed;

    public boolean ended() {
        return this == Succeeded || this == Failed;
    }
}
