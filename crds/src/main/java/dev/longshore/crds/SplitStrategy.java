package dev.longshore.crds;

public enum SplitStrategy {
    Auto,
    Count,
    Condition
}
