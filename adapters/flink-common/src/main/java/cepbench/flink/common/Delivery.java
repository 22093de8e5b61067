package cepbench.flink.common;

import cepbench.kit.Query;
import cepbench.kit.Results;
import java.io.Serializable;

/** Adds a record that has reached a query's sink to the results. */
@FunctionalInterface
public interface Delivery<R> extends Serializable {
    void deliver(R record, Query query, Results results);
}
