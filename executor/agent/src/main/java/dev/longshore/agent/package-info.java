/** The executor container: it carries heartbeats between the sidecar and the operator without reading them. */
package dev.longshore.agent;
