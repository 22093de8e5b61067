package cepbench.siddhi;

import io.siddhi.core.config.SiddhiQueryContext;
import io.siddhi.core.executor.ExpressionExecutor;
import io.siddhi.core.query.processor.ProcessingMode;
import io.siddhi.core.query.selector.attribute.aggregator.AttributeAggregatorExecutor;
import io.siddhi.core.util.config.ConfigReader;
import io.siddhi.core.util.snapshot.state.State;
import io.siddhi.core.util.snapshot.state.StateFactory;
import io.siddhi.query.api.definition.Attribute;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;

/** The extensions {@code bench:first} and {@code bench:last}. A window's target needs one, and Siddhi has neither. */
@SuppressWarnings("serial")
public abstract class FirstOrLast extends AttributeAggregatorExecutor<FirstOrLast.Values> {
    private Attribute.Type type;
    private boolean isSliding;

    /** The earliest value that is not null. */
    public static final class First extends FirstOrLast {
        @Override
        Object pick(Values state) {
            return state.values.peekFirst();
        }
    }

    /** The latest value that is not null. */
    public static final class Last extends FirstOrLast {
        @Override
        Object pick(Values state) {
            return state.values.peekLast();
        }
    }

    /** All of a sliding window's values, and only the first and the last of any other. */
    public static final class Values extends State {
        private final Deque<Object> values = new ArrayDeque<>(2);

        @Override
        public boolean canDestroy() {
            return values.isEmpty();
        }

        @Override
        public Map<String, Object> snapshot() {
            return Map.of("values", values);
        }

        @Override
        public void restore(Map<String, Object> snapshot) {
            values.addAll((Deque<?>) snapshot.get("values"));
        }
    }

    abstract Object pick(Values state);

    @Override
    protected StateFactory<Values> init(ExpressionExecutor[] arguments, ProcessingMode mode, boolean emitsExpired,
            ConfigReader config, SiddhiQueryContext query) {
        if (arguments.length != 1) {
            throw new IllegalArgumentException("bench:first and bench:last take one argument");
        }
        type = arguments[0].getReturnType();
        isSliding = mode == ProcessingMode.SLIDE || emitsExpired;
        return Values::new;
    }

    @Override
    public Attribute.Type getReturnType() {
        return type;
    }

    @Override
    public Object processAdd(Object value, Values state) {
        if (value != null) {
            if (!isSliding && state.values.size() == 2) {
                state.values.removeLast();
            }
            state.values.addLast(value);
        }
        return pick(state);
    }

    @Override
    public Object processRemove(Object value, Values state) {
        if (value != null) {
            state.values.pollFirst();
        }
        return pick(state);
    }

    @Override
    public Object processAdd(Object[] values, Values state) {
        return processAdd(values[0], state);
    }

    @Override
    public Object processRemove(Object[] values, Values state) {
        return processRemove(values[0], state);
    }

    @Override
    public Object reset(Values state) {
        state.values.clear();
        return null;
    }
}
