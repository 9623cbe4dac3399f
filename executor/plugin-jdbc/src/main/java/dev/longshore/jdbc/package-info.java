/** The JDBC plugin's entry: it picks a dialect by the URL. */
package dev.longshore.jdbc;
