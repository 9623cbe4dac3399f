/** Any database whose driver the user brings, by what JDBC metadata and standard SQL say of it. */
package dev.longshore.jdbc.generic;
