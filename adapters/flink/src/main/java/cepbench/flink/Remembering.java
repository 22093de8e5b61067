package cepbench.flink;

import java.io.IOException;
import java.util.ArrayDeque;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;

/** A join's process function. It gets both sides in order, and remembers a {@code T} for some of their events. */
abstract class Remembering<T> extends KeyedProcessFunction<Object, Event, Event> {
    private static final long serialVersionUID = 1L;

    /** Each has the oldest first. */
    static final class Sides<T> {
        final ArrayDeque<T> left = new ArrayDeque<>(1);
        final ArrayDeque<T> right = new ArrayDeque<>(1);
    }

    final Pairing pairing;
    private transient ValueState<Object> state;

    Remembering(Pairing pairing) {
        this.pairing = pairing;
    }

    @Override
    public final void open(OpenContext context) {
        state = getRuntimeContext().getState(new ValueStateDescriptor<>("sides", Types.GENERIC(Object.class)));
    }

    /** Those of the key in hand. Heap state holds the object itself, so a change needs no update. */
    @SuppressWarnings("unchecked")
    final Sides<T> sides() throws IOException {
        Object sides = state.value();
        if (sides == null) {
            sides = new Sides<T>();
            state.update(sides);
        }
        return (Sides<T>) sides;
    }

    final void forgetIfEmpty(Sides<T> sides) {
        if (sides.left.isEmpty() && sides.right.isEmpty()) {
            state.clear();
        }
    }
}
