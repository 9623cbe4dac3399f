/** From {@code kubectl apply} to rows in the target, on a real cluster with real servers. */
package dev.longshore.tests.endtoend;
