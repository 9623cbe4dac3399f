/** The dialects of databases that run inside the process: H2 and SQLite. */
package dev.longshore.jdbc.embedded;
