package dev.longshore.core;

import java.time.Duration;

/**
 * What differs between an operator and a local run.
 *
 * @param lease how long a sidecar may work without an answer
 * @param sessionTimeout how long a server waits for a silent session of ours
 * @param cleanUpTime how long an ended job keeps trying to drop its staging
 * @param attended whether a person waits at a terminal, and would rather hear at once that a host can't be reached
 */
public record Terms(Duration lease, Duration sessionTimeout, Duration cleanUpTime, boolean attended) {}
