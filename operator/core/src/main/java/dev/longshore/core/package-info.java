/**
 * Every decision about a load, with no I/O and an injected clock: sizing, a run's state machine, and admission. The
 * operator drives it through {@link dev.longshore.core.Coordinator}, the command line through
 * {@link dev.longshore.core.LocalRun}.
 */
package dev.longshore.core;
