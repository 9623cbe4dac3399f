package dev.longshore.jdbc.engine;

import dev.longshore.spi.Column;
import dev.longshore.spi.ColumnType;
import dev.longshore.spi.NativeType;

/**
 * A column of a target table.
 *
 * @param stagingType its type in staging, from which a cast leads to the declared type if they differ
 */
public record TargetColumn(Column column, String stagingType, Filling filling) {
    /** What the table does about the column by itself. */
    public enum Filling {
        NONE,
        /** A default or an identity, for when no value is given. */
        DEFAULT,
        /** It is always computed. */
        GENERATED,
        /** The table lacks it, and gains it when it is published. */
        ADDED,
        /** The table lacks it, and its values are left out. */
        IGNORED;

        public static Filling of(boolean generated, boolean defaulted) {
            return generated ? GENERATED : defaulted ? DEFAULT : NONE;
        }
    }

    /** The column that a new table gets for one of the source's. */
    public static TargetColumn created(Column source, ColumnType type, NativeType nativeType) {
        return new TargetColumn(
                new Column(source.name(), type, source.nullable(), nativeType), nativeType.declared(), Filling.NONE);
    }

    public String name() {
        return column.name();
    }

    public String declaredType() {
        return column.nativeType().declared();
    }

    public boolean needsCast() {
        return !stagingType.equals(declaredType());
    }

    public boolean takesVerbatim(Column source) {
        return column.nativeType().encodedLike(source.nativeType());
    }

    /** Whether the table takes its values. */
    public boolean loaded() {
        return filling != Filling.GENERATED && filling != Filling.IGNORED;
    }

    TargetColumn filled(Filling other) {
        return new TargetColumn(column, stagingType, other);
    }
}
