/** The {@code longshore} command. It runs a LoadJob on this machine, with the operator's core and one sidecar. */
package dev.longshore.cli;
