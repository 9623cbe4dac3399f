/** What a suite needs to use a real cluster as a user would: through kubectl, with manifests as text. */
package dev.longshore.tests.cluster;
