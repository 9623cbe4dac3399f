/** What a plugin implements: a source, a target, and the column types and row interface between them. */
package dev.longshore.spi;
