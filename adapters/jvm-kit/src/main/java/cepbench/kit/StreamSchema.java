package cepbench.kit;

import java.util.List;

/** A raw stream. Its number is its place among those that a pass is opened with. */
public record StreamSchema(String name, List<Field> fields) { }
