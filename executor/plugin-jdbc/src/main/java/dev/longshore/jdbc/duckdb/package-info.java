/** DuckDB as a source and as a target. Its driver and native library load only when a URL asks for them. */
package dev.longshore.jdbc.duckdb;
