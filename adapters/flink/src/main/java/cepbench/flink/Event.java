package cepbench.flink;

import cepbench.flink.common.Timed;
import cepbench.kit.Expr;
import cepbench.kit.Source;

/**
 * A raw event, or a query's result. It never changes, so Flink may share it between operators without a copy.
 *
 * @param fields how many of the values count
 */
record Event(int stream, long timeNs, long trigger, long target, Object[] values, int fields)
        implements Timed, Scope, Comparable<Event> {

    private static final int FIRST_DERIVED_STREAM = 1 << 30;

    /** Numbers the derived streams after the raw ones, as the order of events has them. */
    static int streamOf(Source source) {
        return source.isDerived() ? FIRST_DERIVED_STREAM + source.number() : source.number();
    }

    Object attribute(int attribute) {
        return attribute == Expr.TIME ? (Object) timeNs : values[attribute];
    }

    @Override
    public Event current() {
        return this;
    }

    /** The order in which queries see events. Unsigned, the clock's trigger is the last. */
    @Override
    public int compareTo(Event other) {
        if (timeNs != other.timeNs) {
            return Long.compare(timeNs, other.timeNs);
        }
        if (trigger != other.trigger) {
            return Long.compareUnsigned(trigger, other.trigger);
        }
        if (stream != other.stream) {
            return Integer.compare(stream, other.stream);
        }
        for (int field = 0; field < fields; field++) {
            int order = Values.compare(values[field], other.values[field]);
            if (order != 0) {
                return order;
            }
        }
        return Long.compare(target, other.target);
    }
}
