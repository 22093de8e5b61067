package cepbench.drools;

import java.io.ObjectInput;
import java.io.ObjectOutput;
import java.io.Serializable;
import java.util.TreeSet;
import org.kie.api.runtime.rule.AccumulateFunction;

/** A value with its event's place in the order, for the aggregates of the earliest and the latest value. */
public record Edge(long timeNs, long trigger, Object value) implements Comparable<Edge> {
    /** Null for a null value, which the aggregates skip. */
    public static Edge of(long timeNs, long trigger, Object value) {
        return value == null ? null : new Edge(timeNs, trigger, value);
    }

    @Override
    public int compareTo(Edge other) {
        return timeNs != other.timeNs ? Long.compare(timeNs, other.timeNs) : Long.compare(trigger, other.trigger);
    }

    /** Drools' {@code min} would do, but starts again whenever the least value leaves, as here it always does. */
    public static class First implements AccumulateFunction<Serializable> {
        private static final long serialVersionUID = 1L;

        @Override
        public Serializable createContext() {
            return new TreeSet<Edge>();
        }

        @Override
        public void init(Serializable context) {
            edges(context).clear();
        }

        @Override
        public void accumulate(Serializable context, Object edge) {
            if (edge != null) {
                edges(context).add((Edge) edge);
            }
        }

        @Override
        public void reverse(Serializable context, Object edge) {
            if (edge != null) {
                edges(context).remove(edge);
            }
        }

        @Override
        public Object getResult(Serializable context) {
            return edges(context).isEmpty() ? null : edges(context).first().value();
        }

        @Override
        public boolean supportsReverse() {
            return true;
        }

        @Override
        public Class<?> getResultType() {
            return Object.class;
        }

        /** The function itself has no state to write or to read. */
        @Override
        public void writeExternal(ObjectOutput out) { }

        @Override
        public void readExternal(ObjectInput in) { }

        @SuppressWarnings("unchecked")
        static TreeSet<Edge> edges(Serializable context) {
            return (TreeSet<Edge>) context;
        }
    }

    public static final class Last extends First {
        private static final long serialVersionUID = 1L;

        @Override
        public Object getResult(Serializable context) {
            return edges(context).isEmpty() ? null : edges(context).last().value();
        }
    }
}
