package cepbench.kit;

/** What a query reads: a raw stream by its number, or the results of a query by its id. */
public record Source(boolean isDerived, int number) { }
