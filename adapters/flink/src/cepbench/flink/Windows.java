package cepbench.flink;

import java.time.Duration;
import java.util.Arrays;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.WindowedStream;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.GlobalWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.evictors.TimeEvictor;
import org.apache.flink.streaming.api.windowing.triggers.CountTrigger;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.api.windowing.windows.Window;
import org.apache.flink.util.Collector;

/** Windows as DataStream's window operator. */
final class Windows {
    private Windows() { }

    static DataStream<Result> build(Dataflow dataflow, Query query, JsonNode window) throws Declined {
        Variant span = Variant.of(window.required("span"));
        Declined.when(window.hasNonNull("top"), "DataStream has no operator for ORDER BY .. LIMIT");
        Declined.when(span.is("Session"), "Flink's sessions also join events that are exactly the gap apart");
        boolean isByClock = span.is("Hopping") || span.is("Tumbling") && span.payload().has("Duration");
        Expression[] groupBy = query.nodes().getAll(window.required("group_by"));
        KeyedStream<Event, Object> events = Keys.keyed(dataflow.filtered(query, !isByClock, window), groupBy);
        return aggregate(windows(events, span), query, window);
    }

    /** Flink reads a duration as so many milliseconds, and its timestamps here count nanoseconds. */
    static Duration ticks(long durationNs) {
        return Duration.ofMillis(durationNs);
    }

    private static WindowedStream<Event, Object, ?> windows(KeyedStream<Event, Object> events, Variant span)
            throws Declined {
        if (span.is("Hopping")) {
            try {
                return events.window(SlidingEventTimeWindows.of(ticks(span.payload().required("length").longValue()),
                        ticks(span.payload().required("every").longValue())));
            } catch (IllegalArgumentException refusal) {
                throw new Declined("Flink refuses the window: " + refusal.getMessage());
            }
        }
        Variant extent = Variant.of(span.payload());
        long size = extent.payload().longValue();
        if (extent.is("Events")) {
            return span.is("Tumbling") ? events.countWindow(size) : events.countWindow(size, 1);
        }
        return span.is("Tumbling")
                ? events.window(TumblingEventTimeWindows.of(ticks(size)))
                : events.window(GlobalWindows.create()).trigger(CountTrigger.of(1))
                        .evictor(TimeEvictor.of(ticks(size)));
    }

    private static <W extends Window> DataStream<Result> aggregate(
            WindowedStream<Event, Object, W> windows, Query query, JsonNode window) {
        Nodes nodes = query.nodes();
        Report<W> report = new Report<>(nodes.getAll(window.required("group_by")),
                nodes.get(window.required("having")), nodes.getAll(window.required("items")));
        Summarise summarise = new Summarise(query.aggregates());
        return windows.aggregate(summarise, report, Types.GENERIC(Summary.class), Result.TYPE);
    }

    /** All that a result needs of a window's events. It stays in heap state, and is never serialised. */
    private static final class Summary {
        private Aggregate.Tally[] tallies;
        private Event first;
        private Event last;
    }

    private record Summarise(Aggregate[] aggregates) implements AggregateFunction<Event, Summary, Summary> {
        @Override
        public Summary createAccumulator() {
            Summary summary = new Summary();
            summary.tallies = new Aggregate.Tally[aggregates.length];
            Arrays.setAll(summary.tallies, place -> new Aggregate.Tally(aggregates[place]));
            return summary;
        }

        @Override
        public Summary add(Event event, Summary summary) {
            for (Aggregate.Tally tally : summary.tallies) {
                tally.add(event);
            }
            if (summary.first == null || event.compareTo(summary.first) < 0) {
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
            throw new UnsupportedOperationException("only sessions merge, and they are declined");
        }
    }

    private record Report<W extends Window>(Expression[] groupBy, Expression having, Expression[] items)
            implements WindowFunction<Summary, Result, Object, W> {
        @Override
        public void apply(Object key, W window, Iterable<Summary> summaries, Collector<Result> results) {
            Summary summary = summaries.iterator().next();
            Closed closed = new Closed(groupBy, summary, window);
            if (having.holds(closed)) {
                Object[] values = Expression.values(items, closed);
                results.collect(window instanceof TimeWindow span
                        ? Result.byClock(span.getEnd(), summary.first, values)
                        : Result.byEvent(summary.last, summary.first, values));
            }
        }
    }

    private record Closed(Expression[] groupBy, Summary summary, Window window) implements Scope {
        @Override
        public Object aggregate(int place) {
            return summary.tallies[place].value();
        }

        @Override
        public Object groupKey(int place) {
            return groupBy[place].value(summary.first);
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
