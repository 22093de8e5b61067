package cepbench.flink;

import cepbench.kit.Body;
import java.io.IOException;
import java.util.ArrayDeque;
import org.apache.flink.util.Collector;

/** A join within a duration that is outer, or reads a query's results. A timer ends each event's wait. */
final class JoinByTime extends Remembering<JoinByTime.Waiting> {
    private static final long serialVersionUID = 1L;

    static final class Waiting {
        private Event event;
        private long lastInstantNs;
        private boolean isPaired;
    }

    private final long durationNs;
    private final Body.Outer outer;

    JoinByTime(Pairing pairing, long durationNs, Body.Outer outer) {
        super(pairing);
        this.durationNs = durationNs;
        this.outer = outer;
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> results) throws IOException {
        Sides<Waiting> sides = sides();
        // Both meetings come first, so that an event that plays both sides does not meet itself.
        Waiting asLeft = event.stream() == pairing.leftStream() ? meet(event, true, sides.right, results) : null;
        Waiting asRight = event.stream() == pairing.rightStream() ? meet(event, false, sides.left, results) : null;
        if (asLeft != null) {
            sides.left.add(asLeft);
        }
        if (asRight != null) {
            sides.right.add(asRight);
        }
        context.timerService().registerEventTimeTimer(Spans.lastInstant(event.timeNs(), durationNs));
    }

    @Override
    public void onTimer(long timeNs, OnTimerContext context, Collector<Event> results) throws IOException {
        Sides<Waiting> sides = sides();
        expire(sides.left, true, timeNs, results);
        expire(sides.right, false, timeNs, results);
        forgetIfEmpty(sides);
    }

    private Waiting meet(Event event, boolean isLeft, ArrayDeque<Waiting> others, Collector<Event> results) {
        Waiting waiting = new Waiting();
        waiting.event = event;
        waiting.lastInstantNs = Spans.lastInstant(event.timeNs(), durationNs);
        for (Waiting other : others) {
            if (event.timeNs() <= other.lastInstantNs
                    && pairing.offer(pair(event, isLeft, other.event), event, other.event, results)) {
                other.isPaired = true;
                waiting.isPaired = true;
            }
        }
        return waiting;
    }

    private void expire(ArrayDeque<Waiting> side, boolean isLeft, long timeNs, Collector<Event> results) {
        boolean isOuter = outer == Body.Outer.FULL || outer == (isLeft ? Body.Outer.LEFT : Body.Outer.RIGHT);
        while (!side.isEmpty() && side.peek().lastInstantNs <= timeNs) {
            Waiting waiting = side.remove();
            Scope alone = pair(waiting.event, isLeft, null);
            if (isOuter && !waiting.isPaired && pairing.filter().holds(alone)) {
                results.collect(pairing.projection().byClock(waiting.lastInstantNs + 1, waiting.event, alone));
            }
        }
    }

    private static Pairing.Pair pair(Event event, boolean isLeft, Event other) {
        return isLeft ? new Pairing.Pair(event, other) : new Pairing.Pair(other, event);
    }
}
