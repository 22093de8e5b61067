package cepbench.kit;

/** One result. Any values beyond the query's columns are ignored. */
record Result(Query query, long timeNs, long trigger, long target, Object[] values) { }
