/**
 * What all JDBC databases share: the one connection, error mapping, reading by ResultSet, staging, receipts and
 * publishing. What differs between them comes in through {@link dev.longshore.jdbc.engine.Dialect}.
 */
package dev.longshore.jdbc.engine;
