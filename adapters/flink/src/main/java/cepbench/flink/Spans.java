package cepbench.flink;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.WindowedStream;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.GlobalWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.evictors.TimeEvictor;
import org.apache.flink.streaming.api.windowing.triggers.CountTrigger;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

/** The language's spans as Flink's windows. */
final class Spans {
    private Spans() { }

    /** Flink reads a duration as so many milliseconds, and its timestamps here count nanoseconds. */
    static Duration ticks(long durationNs) {
        return Duration.ofMillis(durationNs);
    }

    /** The last time that is within the duration of the start, or the last time that there is. */
    static long lastInstant(long startNs, long durationNs) {
        long lastNs = startNs + (durationNs - 1);
        return lastNs < startNs ? Long.MAX_VALUE : lastNs;
    }

    static WindowedStream<Event, Object, ?> windows(KeyedStream<Event, Object> events, Body.Span span) {
        if (span.kind() == Body.SpanKind.RUNNING) {
            return events.window(GlobalWindows.create()).trigger(CountTrigger.of(1));
        }
        long size = span.length().amount();
        if (span.length().isEvents()) {
            return span.kind() == Body.SpanKind.TUMBLING ? events.countWindow(size) : events.countWindow(size, 1);
        }
        if (span.kind() == Body.SpanKind.SLIDING) {
            return events.window(GlobalWindows.create()).trigger(CountTrigger.of(1))
                    .evictor(TimeEvictor.of(ticks(size)));
        }
        return byClock(events, span);
    }

    static WindowedStream<Event, Object, TimeWindow> byClock(KeyedStream<Event, Object> events, Body.Span span) {
        long sizeNs = span.length().amount();
        try {
            return switch (span.kind()) {
                case SESSION -> events.window(new Sessions(sizeNs));
                case HOPPING -> events.window(SlidingEventTimeWindows.of(ticks(sizeNs), ticks(span.hopNs())));
                default -> events.window(TumblingEventTimeWindows.of(ticks(sizeNs)));
            };
        } catch (IllegalArgumentException refusal) {
            throw new Declined("Flink refuses the window: " + refusal.getMessage());
        }
    }

    /** Flink's own sessions also join events that are exactly the gap apart. */
    private static final class Sessions extends EventTimeSessionWindows {
        private static final long serialVersionUID = 1L;

        Sessions(long gapNs) {
            super(gapNs);
        }

        /** Events come in order, so only the newest window can join another, which is the one before it. */
        @Override
        public void mergeWindows(Collection<TimeWindow> windows, MergeCallback<TimeWindow> callback) {
            List<TimeWindow> sorted = new ArrayList<>(new HashSet<>(windows));
            sorted.sort(Comparator.comparingLong(TimeWindow::getStart));
            List<TimeWindow> latest = sorted.subList(Math.max(sorted.size() - 2, 0), sorted.size());
            if (latest.size() == 2 && latest.get(1).getStart() < latest.get(0).getEnd()) {
                TimeWindow merged = latest.get(0).cover(latest.get(1));
                callback.merge(new HashSet<>(latest), merged);
            }
        }
    }
}
