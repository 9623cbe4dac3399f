/** Real database servers that a test starts, uses and throws away. */
package dev.longshore.servers;
