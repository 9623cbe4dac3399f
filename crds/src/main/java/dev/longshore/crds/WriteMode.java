package dev.longshore.crds;

public enum WriteMode {
    Create,
    Append,
    Replace,
    ReplacePartitions,
    Upsert
}
