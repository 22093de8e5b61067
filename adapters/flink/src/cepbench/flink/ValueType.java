package cepbench.flink;

/** In the order of their numbers in a column. Values are Long, Double, String and Boolean, or null. */
enum ValueType { INT, FLOAT, TEXT, BOOLEAN }
