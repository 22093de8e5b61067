package cepbench.flink;

import cepbench.flink.common.Job;
import cepbench.kit.Body;
import cepbench.kit.Expr;
import cepbench.kit.Query;
import cepbench.kit.Source;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/**
 * Brings each query the events that it reads. All before a keyed operator has a parallelism of 1, so that each of
 * its subtasks gets events in order.
 */
final class Dataflow {
    private final Job<Event> job;
    private final Map<Source, DataStream<Event>> outputs = new HashMap<>();
    private final Set<Source> outputsInOrder = new HashSet<>();
    /** Queries that read the same streams share the way there. */
    private final Map<Set<Source>, DataStream<Event>> routes = new HashMap<>();

    Dataflow(Job<Event> job) {
        this.job = job;
    }

    /** Lets later queries read this one. */
    void declare(Query query, DataStream<Event> output) {
        Source source = new Source(true, query.id());
        outputs.put(source, output);
        if (query.body() instanceof Body.Select select && select.branches().size() == 1) {
            Body.Branch branch = select.branches().get(0);
            if (branch.throttle() == null && isInOrder(branch.source())) {
                outputsInOrder.add(source);
            }
        }
    }

    /** What the query sees of these sources, in order. */
    DataStream<Event> inOrder(Query query, List<Source> sources) {
        return seenBy(query, routes.computeIfAbsent(Set.copyOf(sources), this::route));
    }

    DataStream<Event> inOrder(Query query, Source source, Expr filter) {
        return filtered(inOrder(query, List.of(source)), filter);
    }

    DataStream<Event> inAnyOrder(Query query, Source source, Expr filter) {
        return isInOrder(source)
                ? inOrder(query, source, filter)
                : filtered(seenBy(query, outputs.get(source)), filter);
    }

    /** With one subtask every key is already in its place, so that keeps the chain that {@code keyBy} would break. */
    KeyedStream<Event, Object> keyed(DataStream<Event> events, KeySelector<Event, Object> key) {
        return job.threads() == 1
                ? DataStreamUtils.reinterpretAsKeyedStream(events, key, Types.GENERIC(Object.class))
                : events.keyBy(key, Types.GENERIC(Object.class));
    }

    KeyedStream<Event, Object> keyed(DataStream<Event> events, Expression[] parts) {
        return keyed(events, event -> Keys.of(parts, event));
    }

    static DataStream<Event> filter(DataStream<Event> events, FilterFunction<Event> test) {
        return chained(events, events.filter(test));
    }

    /** Keeps an operator in the thread of its input. */
    static DataStream<Event> chained(DataStream<Event> input, SingleOutputStreamOperator<Event> operator) {
        return operator.setParallelism(input.getParallelism());
    }

    private static DataStream<Event> filtered(DataStream<Event> events, Expr condition) {
        return condition == null ? events : filter(events, new Expressions().of(condition)::holds);
    }

    private static DataStream<Event> seenBy(Query query, DataStream<Event> events) {
        if (query.startNs() == null && query.stopNs() == null) {
            return events;
        }
        long firstNs = query.startNs() == null ? Long.MIN_VALUE : query.startNs();
        long lastNs = query.stopNs() == null ? Long.MAX_VALUE : query.stopNs() - 1;
        return filter(events, event -> event.timeNs() >= firstNs && event.timeNs() <= lastNs);
    }

    private boolean isInOrder(Source source) {
        return !source.isDerived() || outputsInOrder.contains(source);
    }

    private DataStream<Event> route(Set<Source> sources) {
        BitSet raw = new BitSet();
        sources.stream().filter(source -> !source.isDerived()).forEach(source -> raw.set(source.number()));
        DataStream<Event> events = raw.isEmpty() ? null : filter(job.source(), event -> raw.get(event.stream()));
        if (raw.cardinality() == sources.size()) {
            return events;
        }
        for (Source source : sources) {
            if (source.isDerived()) {
                events = events == null ? outputs.get(source) : events.union(outputs.get(source));
            }
        }
        if (sources.size() == 1 && outputsInOrder.containsAll(sources)) {
            return events;
        }
        return events.transform("sort", new EventType(), new EventTimeSort()).setParallelism(1);
    }
}
