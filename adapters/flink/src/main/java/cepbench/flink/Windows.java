package cepbench.flink;

import cepbench.kit.Body;
import cepbench.kit.Query;
import java.util.Arrays;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.WindowedStream;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.api.windowing.windows.Window;
import org.apache.flink.util.Collector;

/** Windows as DataStream's window operator. */
final class Windows {
    private Windows() { }

    static DataStream<Event> build(Dataflow dataflow, Query query, Body.Window window) {
        if (window.top() != null) {
            return Rankings.ofGroups(dataflow, query, window);
        }
        Expressions expressions = new Expressions();
        Expression[] groupBy = expressions.of(window.groupBy());
        Expression having = expressions.of(window.having());
        Projection projection = new Projection(query, expressions.of(window.items()));
        DataStream<Event> events = dataflow.inOrder(query, window.source(), window.filter());
        return aggregate(Spans.windows(dataflow.keyed(events, groupBy), window.span()),
                new Plan(groupBy, expressions.windowAggregates(), having, projection));
    }

    private static <W extends Window> DataStream<Event> aggregate(WindowedStream<Event, Object, W> windows, Plan plan) {
        return windows.aggregate(plan, new Report<W>(plan), Types.GENERIC(Summary.class), new EventType());
    }

    /** All that a result needs of a window's events. */
    private static final class Summary {
        private Aggregate.Tally[] tallies;
        private Event first;
        private Event last;
    }

    private record Plan(Expression[] groupBy, Aggregate[] aggregates, Expression having, Projection projection)
            implements AggregateFunction<Event, Summary, Summary> {
        @Override
        public Summary createAccumulator() {
            Summary summary = new Summary();
            summary.tallies = new Aggregate.Tally[aggregates.length];
            Arrays.setAll(summary.tallies, place -> aggregates[place].start());
            return summary;
        }

        @Override
        public Summary add(Event event, Summary summary) {
            for (int place = 0; place < aggregates.length; place++) {
                aggregates[place].add(summary.tallies[place], event);
            }
            if (summary.first == null) {
                summary.first = event;
            }
            summary.last = event;
            return summary;
        }

        @Override
        public Summary getResult(Summary summary) {
            return summary;
        }

        @Override
        public Summary merge(Summary one, Summary other) {
            throw new UnsupportedOperationException("events come in order, so none can bridge two sessions");
        }
    }

    private record Report<W extends Window>(Plan plan) implements WindowFunction<Summary, Event, Object, W> {
        @Override
        public void apply(Object key, W window, Iterable<Summary> summaries, Collector<Event> results) {
            Summary summary = summaries.iterator().next();
            Closed closed = new Closed(plan, summary, window);
            if (plan.having().holds(closed)) {
                results.collect(window instanceof TimeWindow span
                        ? plan.projection().byClock(span.getEnd(), summary.first, closed)
                        : plan.projection().byEvent(summary.last, summary.first, closed));
            }
        }
    }

    private record Closed(Plan plan, Summary summary, Window window) implements Scope {
        @Override
        public Event current() {
            return summary.last;
        }

        @Override
        public Object aggregate(int place) {
            return plan.aggregates()[place].value(summary.tallies[place]);
        }

        @Override
        public Object groupKey(int place) {
            return plan.groupBy()[place].value(summary.first);
        }

        @Override
        public long windowStartNs() {
            return ((TimeWindow) window).getStart();
        }

        @Override
        public long windowEndNs() {
            return ((TimeWindow) window).getEnd();
        }
    }
}
