package cepbench.flink;

import cepbench.kit.Body;
import cepbench.kit.Query;
import java.io.IOException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** Selects as {@code filter} and {@code map}. */
final class Selects {
    private Selects() { }

    static DataStream<Event> build(Dataflow dataflow, Query query, Body.Select select) {
        return select.branches().stream().map(branch -> branch(dataflow, query, branch))
                .reduce((some, more) -> some.union(more)).orElseThrow();
    }

    private static DataStream<Event> branch(Dataflow dataflow, Query query, Body.Branch branch) {
        Expressions expressions = new Expressions();
        Projection projection = new Projection(query, expressions.of(branch.items()));
        if (branch.throttle() != null) {
            DataStream<Event> events = dataflow.inOrder(query, branch.source(), branch.filter());
            return dataflow.keyed(events, expressions.of(branch.throttle().by()))
                    .process(new Throttle(projection, branch.throttle().durationNs()), new EventType());
        }
        DataStream<Event> events = dataflow.inAnyOrder(query, branch.source(), branch.filter());
        return Dataflow.chained(events, events.map(event -> projection.byEvent(event, event, event), new EventType()));
    }

    private static final class Throttle extends KeyedProcessFunction<Object, Event, Event> {
        private static final long serialVersionUID = 1L;

        private final Projection projection;
        private final long durationNs;
        private transient ValueState<Long> lastSilentNs;

        Throttle(Projection projection, long durationNs) {
            this.projection = projection;
            this.durationNs = durationNs;
        }

        @Override
        public void open(OpenContext context) {
            lastSilentNs = getRuntimeContext().getState(new ValueStateDescriptor<>("silence", Types.LONG));
        }

        @Override
        public void processElement(Event event, Context context, Collector<Event> results) throws IOException {
            if (lastSilentNs.value() == null || event.timeNs() > lastSilentNs.value()) {
                lastSilentNs.update(Spans.lastInstant(event.timeNs(), durationNs));
                context.timerService().registerEventTimeTimer(lastSilentNs.value());
                results.collect(projection.byEvent(event, event, event));
            }
        }

        @Override
        public void onTimer(long timeNs, OnTimerContext context, Collector<Event> results) throws IOException {
            if (Long.valueOf(timeNs).equals(lastSilentNs.value())) {
                lastSilentNs.clear();
            }
        }
    }
}
