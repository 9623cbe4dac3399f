package dev.longshore.core;

/**
 * What each of a job's permits takes of one quota.
 *
 * @param quota its position in {@link Quotas}
 * @param cost 2 where the quota covers both the source and the target
 */
record Claim(int quota, int cost) {}
