package cepbench.kit;

/** The type of a value, in the order of the numbers that columns carry. Any value may be null. */
public enum Type {
    /** A {@link Long}. */
    INT,
    /** A finite {@link Double}. */
    FLOAT,
    /** A {@link String}. */
    TEXT,
    /** A {@link Boolean}. */
    BOOLEAN
}
