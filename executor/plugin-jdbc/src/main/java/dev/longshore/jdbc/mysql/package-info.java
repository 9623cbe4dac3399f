/** MySQL and MariaDB, through MariaDB Connector/J. */
package dev.longshore.jdbc.mysql;
