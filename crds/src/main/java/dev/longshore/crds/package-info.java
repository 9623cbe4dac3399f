/**
 * The resource types, from which the CRDs are generated. Each record fills in the same defaults as its schema, since the
 * command line reads manifests that no API server has seen.
 */
package dev.longshore.crds;
