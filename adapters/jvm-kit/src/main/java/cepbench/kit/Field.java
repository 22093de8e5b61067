package cepbench.kit;

/** A field of a stream, or a column of a query. A column's name may be empty or repeated. */
public record Field(String name, Type type) { }
