/** PostgreSQL as a source, with shared snapshots and page ranges, and as a target. Rows travel as binary COPY. */
package dev.longshore.jdbc.postgres;
