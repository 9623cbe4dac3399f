/** The plugin container: lanes that run the operator's tasks against a source and a target, under a lease. */
package dev.longshore.sidecar;
