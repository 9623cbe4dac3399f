package dev.longshore.spi;

/**
 * A column's type in its own database's terms.
 *
 * @param family the kind of database, such as {@code postgresql}
 * @param declared as that database's DDL spells it
 * @param encoding within a family, columns with the same encoding hold the same values in the same form
 */
public record NativeType(String family, String declared, String encoding) {
    /** Whether values can go from one to the other with no conversion and no check. */
    public boolean encodedLike(NativeType other) {
        return family.equals(other.family) && encoding.equals(other.encoding);
    }
}
