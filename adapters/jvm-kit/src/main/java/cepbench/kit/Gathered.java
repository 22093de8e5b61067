package cepbench.kit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Results on their way from the engine's thread to the encoder's. They are in arrays, since objects would lie
 * scattered among the engine's own, and each would be a miss in the other core's cache.
 */
final class Gathered {
    private Query[] queries;
    /** Each result's time, trigger and target. */
    private long[] stamps;
    private Object[][] values;
    private int size;

    Gathered(int capacity) {
        queries = new Query[capacity];
        stamps = new long[3 * capacity];
        values = new Object[capacity][];
    }

    int size() {
        return size;
    }

    void add(Query query, long timeNs, long trigger, long target, Object[] row) {
        if (size == queries.length) {
            int capacity = 2 * size + 1;
            queries = Arrays.copyOf(queries, capacity);
            stamps = Arrays.copyOf(stamps, 3 * capacity);
            values = Arrays.copyOf(values, capacity);
        }
        queries[size] = query;
        stamps[3 * size] = timeNs;
        stamps[3 * size + 1] = trigger;
        stamps[3 * size + 2] = target;
        values[size] = row;
        size++;
    }

    Collection<List<Result>> byQuery() {
        Map<Query, List<Result>> tables = new IdentityHashMap<>();
        for (int i = 0; i < size; i++) {
            Result result = new Result(queries[i], stamps[3 * i], stamps[3 * i + 1], stamps[3 * i + 2], values[i]);
            tables.computeIfAbsent(result.query(), query -> new ArrayList<>()).add(result);
        }
        return tables.values();
    }
}
