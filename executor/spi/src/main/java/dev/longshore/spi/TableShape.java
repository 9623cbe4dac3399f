package dev.longshore.spi;

import java.util.List;

/**
 * The columns that a source delivers, in order, and their primary key.
 *
 * @param primaryKey column names; empty if there is none
 */
public record TableShape(List<Column> columns, List<String> primaryKey) {
    public TableShape {
        columns = List.copyOf(columns);
        primaryKey = List.copyOf(primaryKey);
    }
}
