package cepbench.kit;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Tells which queries can run on an engine that passes a result on to its readers at once. Such an
 * engine gives a query its events in the language's order if each raw event brings about at most one
 * of them, and the clock none.
 */
public final class Lineage {
    /** For each query with at most one result an event, the raw streams that bring its results about. */
    private final Map<Integer, Set<Integer>> roots = new HashMap<>();

    /** Throws {@link Declined} if the query's answer depends on an order that the engine does not keep. */
    public void add(Query query) {
        Set<Integer> all = new HashSet<>();
        boolean isOrdered = true;
        for (Source source : query.body().sources()) {
            Set<Integer> more = source.isDerived() ? roots.get(source.number()) : Set.of(source.number());
            isOrdered = isOrdered && more != null && more.stream().allMatch(all::add);
        }
        Declined.when(!isOrdered && dependsOnOrder(query.body()),
                "the engine has an order of its own for the results that one event, or the clock, completes");
        if (isOrdered && givesOnePerEvent(query.body())) {
            roots.put(query.id(), all);
        }
    }

    private static boolean dependsOnOrder(Body body) {
        return !(body instanceof Body.Select select)
                || select.branches().stream().anyMatch(branch -> branch.throttle() != null);
    }

    private static boolean givesOnePerEvent(Body body) {
        if (body instanceof Body.Select select) {
            return select.branches().size() == 1;
        }
        if (body instanceof Body.Window window) {
            return !Clock.closes(window.span());
        }
        return body instanceof Body.Join join && join.within() == null;
    }
}
