package dev.longshore.crds;

import io.fabric8.kubernetes.api.model.Quantity;
import org.jspecify.annotations.Nullable;

/** What a quota, or one of its windows, may limit. */
public interface QuotaLimits {
    int MOST = 1_000_000;

    @Nullable
    Integer maxConnections();

    @Nullable
    Integer maxConcurrency();

    @Nullable
    Quantity maxBytesPerSecond();
}
