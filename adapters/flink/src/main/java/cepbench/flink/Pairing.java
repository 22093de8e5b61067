package cepbench.flink;

import java.io.Serializable;
import org.apache.flink.util.Collector;

/** What all kinds of join do with two events. It tests {@code ON} in full, since null keys meet in Flink. */
record Pairing(int leftStream, int rightStream, Expression on, Expression filter, Projection projection)
        implements Serializable {

    /** A side may be null. */
    record Pair(Event left, Event right) implements Scope {
        @Override
        public Event bound(int slot) {
            return slot == 0 ? left : right;
        }
    }

    /** Gives whether the events pair, even if {@code WHERE} then drops the result. */
    boolean offer(Pair pair, Event trigger, Event target, Collector<Event> results) {
        boolean isPair = on.holds(pair);
        if (isPair && filter.holds(pair)) {
            results.collect(projection.byEvent(trigger, target, pair));
        }
        return isPair;
    }
}
