/** Loads that meet faults at chosen steps, in the cluster and in one process, and what must hold after them. */
package dev.longshore.tests.faults;
