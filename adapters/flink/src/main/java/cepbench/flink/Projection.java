package cepbench.flink;

import cepbench.kit.Query;
import cepbench.kit.Results;
import cepbench.kit.Source;
import java.io.Serializable;

/** Makes a query's results. */
record Projection(int stream, Expression[] items) implements Serializable {
    Projection(Query query, Expression[] items) {
        this(Event.streamOf(new Source(true, query.id())), items);
    }

    Event byEvent(Event trigger, Event target, Scope scope) {
        return result(trigger.timeNs(), trigger.trigger(), target, scope);
    }

    Event byClock(long endNs, Event target, Scope scope) {
        return result(endNs - 1, Results.NO_TRIGGER, target, scope);
    }

    private Event result(long timeNs, long trigger, Event target, Scope scope) {
        return new Event(stream, timeNs, trigger, target.target(), Expression.values(items, scope), items.length);
    }
}
