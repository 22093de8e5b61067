package cepbench.flink;

import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.KeyedStream;

/** Keys events by expressions, which may differ from stream to stream. */
final class Keys {
    /** State is on the heap and selectors run on both ends of an exchange, so a key is never serialised. */
    private static final TypeInformation<Object> TYPE = Types.GENERIC(Object.class);

    /** Flink refuses a null key. No value equals this one. */
    private static final Object NOTHING = 0;

    private Keys() { }

    /** With one subtask every key is already in its place, so this keeps the chain that `keyBy` would break. */
    static KeyedStream<Event, Object> keyed(DataStream<Event> events, KeySelector<Event, Object> key) {
        return DataStreamUtils.reinterpretAsKeyedStream(events, key, TYPE);
    }

    static KeyedStream<Event, Object> keyed(DataStream<Event> events, Expression[] parts) {
        return keyed(events, event -> of(parts, event));
    }

    static Object of(Expression[] parts, Event event) {
        if (parts.length > 1) {
            List<Object> values = Arrays.asList(Expression.values(parts, event));
            values.replaceAll(Operators::canonical);
            return values;
        }
        Object value = parts.length == 0 ? null : parts[0].value(event);
        return value == null ? NOTHING : Operators.canonical(value);
    }
}
