package cepbench.flink;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.util.Collector;

/**
 * A join within a duration is DataStream's interval join. DataStream has no operator for the other two, which
 * are process functions over keyed state, as its users write them.
 */
final class Joins {
    private Joins() { }

    static boolean isByTime(JsonNode join) {
        return join.required("pairing").path("Within").has("Duration");
    }

    static DataStream<Result> build(Dataflow dataflow, Query query, JsonNode join) throws Declined {
        Nodes nodes = query.nodes();
        int left = Query.stream(join.required("left"));
        int right = Query.stream(join.required("right"));
        Pairing pairing = new Pairing(left, right, nodes.get(join.required("on")),
                nodes.get(join.required("filter")), nodes.getAll(join.required("items")));
        Equalities equalities = new Equalities(nodes, join.required("on"));
        Expression[] leftKey = equalities.left.toArray(Expression[]::new);
        Expression[] rightKey = equalities.right.toArray(Expression[]::new);
        Variant kind = Variant.of(join.required("pairing"));

        if (isByTime(join)) {
            long reachNs = kind.payload().required("Duration").longValue() - 1;
            return Keys.keyed(dataflow.events(query, false, left), leftKey)
                    .intervalJoin(Keys.keyed(dataflow.events(query, false, right), rightKey))
                    .between(Windows.ticks(-reachNs), Windows.ticks(reachNs))
                    .process(new WithinDuration(pairing), Result.TYPE);
        }
        DataStream<Event> events = dataflow.events(query, true, left, right);
        if (kind.is("Lookup")) {
            Declined.when(!equalities.areAll || left == right,
                    "keyed state serves a LOOKUP only between two streams, and ON equalities between them");
            return Keys.keyed(events, event -> Keys.of(event.stream() == left ? leftKey : rightKey, event))
                    .process(new Lookup(pairing), Result.TYPE);
        }
        // The last events are counted over a whole stream, not by key.
        return Keys.keyed(events, new Expression[0])
                .process(new WithinEvents(pairing, kind.payload().required("Events").longValue()), Result.TYPE);
    }

    /** The parts of `ON` that equate something of the left event with something of the right. */
    private static final class Equalities {
        private final List<Expression> left = new ArrayList<>();
        private final List<Expression> right = new ArrayList<>();
        private boolean areAll = true;

        Equalities(Nodes nodes, JsonNode on) {
            if (!on.isNull()) {
                collect(nodes, on);
            }
        }

        private void collect(Nodes nodes, JsonNode condition) {
            JsonNode both = nodes.asBinary(condition, "And");
            JsonNode equal = nodes.asBinary(condition, "Equal");
            if (both != null) {
                collect(nodes, both.required("left"));
                collect(nodes, both.required("right"));
            } else if (equal == null || !add(nodes, equal.required("left"), equal.required("right"))
                    && !add(nodes, equal.required("right"), equal.required("left"))) {
                areAll = false;
            }
        }

        private boolean add(Nodes nodes, JsonNode ofLeft, JsonNode ofRight) {
            boolean isKey = nodes.reads(ofLeft) == Nodes.FIRST_SLOT && nodes.reads(ofRight) == Nodes.LATER_SLOT;
            if (isKey) {
                left.add(nodes.get(ofLeft));
                right.add(nodes.get(ofRight));
            }
            return isKey;
        }
    }

    private record Pair(Event left, Event right) implements Scope {
        @Override
        public Event bound(int slot) {
            return slot == 0 ? left : right;
        }
    }

    private record Pairing(int leftStream, int rightStream, Expression on, Expression filter, Expression[] items)
            implements Serializable {
        /** Tests `ON` in full, since null keys meet in Flink and are not equal here. */
        void offer(Pair pair, Event trigger, Event target, Collector<Result> results) {
            if (on.holds(pair) && filter.holds(pair)) {
                results.collect(Result.byEvent(trigger, target, Expression.values(items, pair)));
            }
        }
    }

    private static final class WithinDuration extends ProcessJoinFunction<Event, Event, Result> {
        private static final long serialVersionUID = 1L;

        private final Pairing pairing;

        WithinDuration(Pairing pairing) {
            this.pairing = pairing;
        }

        @Override
        public void processElement(Event left, Event right, Context context, Collector<Result> results) {
            int order = left.compareTo(right);
            if (order != 0) {
                pairing.offer(new Pair(left, right), order > 0 ? left : right, order > 0 ? right : left, results);
            }
        }
    }

    private static final class Lookup extends KeyedProcessFunction<Object, Event, Result> {
        private static final long serialVersionUID = 1L;

        private final Pairing pairing;
        private transient ValueState<Event> latest;

        Lookup(Pairing pairing) {
            this.pairing = pairing;
        }

        @Override
        public void open(OpenContext context) {
            latest = getRuntimeContext().getState(new ValueStateDescriptor<>("latest", new EventType()));
        }

        @Override
        public void processElement(Event event, Context context, Collector<Result> results) throws IOException {
            if (event.stream() == pairing.rightStream()) {
                latest.update(event);
                return;
            }
            Event row = latest.value();
            if (row != null) {
                pairing.offer(new Pair(event, row), event, event, results);
            }
        }
    }

    private record Recent(ArrayDeque<Event> left, ArrayDeque<Event> right) { }

    private static final class WithinEvents extends KeyedProcessFunction<Object, Event, Result> {
        private static final long serialVersionUID = 1L;

        private final Pairing pairing;
        private final long count;
        private transient ValueState<Recent> state;

        WithinEvents(Pairing pairing, long count) {
            this.pairing = pairing;
            this.count = count;
        }

        @Override
        public void open(OpenContext context) {
            state = getRuntimeContext().getState(new ValueStateDescriptor<>("recent", Types.GENERIC(Recent.class)));
        }

        @Override
        public void processElement(Event event, Context context, Collector<Result> results) throws IOException {
            Recent recent = state.value();
            if (recent == null) {
                // Heap state holds the object itself, so later changes need no update.
                recent = new Recent(new ArrayDeque<>(), new ArrayDeque<>());
                state.update(recent);
            }
            boolean isLeft = event.stream() == pairing.leftStream();
            boolean isRight = event.stream() == pairing.rightStream();
            if (isLeft) {
                for (Event earlier : recent.right()) {
                    pairing.offer(new Pair(event, earlier), event, earlier, results);
                }
            }
            if (isRight) {
                for (Event earlier : recent.left()) {
                    pairing.offer(new Pair(earlier, event), event, earlier, results);
                }
                remember(recent.right(), event);
            }
            if (isLeft) {
                remember(recent.left(), event);
            }
        }

        private void remember(ArrayDeque<Event> side, Event event) {
            if (side.size() == count) {
                side.removeFirst();
            }
            side.addLast(event);
        }
    }
}
