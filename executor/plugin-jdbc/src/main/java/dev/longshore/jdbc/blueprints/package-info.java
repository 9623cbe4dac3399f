/** Reads the defaults and indexes of a source table, and writes the SQL that gives them to a created one, for each family of databases. */
package dev.longshore.jdbc.blueprints;
