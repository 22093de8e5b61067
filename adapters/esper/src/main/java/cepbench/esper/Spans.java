package cepbench.esper;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Source;
import java.util.ArrayList;
import java.util.List;

/** The spans that the clock completes. Each span is a partition of a context, which its first event opens. */
public final class Spans {
    /** An event is copied to each hopping window that it is in. */
    private static final long MOST_OVERLAPPING = 1000;

    /**
     * @param from what a statement in the context reads
     * @param start the span's first instant
     * @param end the instant after its last
     */
    record Context(String name, String from, String start, String end) { }

    /** The start of a hopping window, as a row that statements can join. */
    public static final class Start {
        private final long ns;

        Start(long ns) {
            this.ns = ns;
        }

        public long getNs() {
            return ns;
        }
    }

    private Spans() { }

    /** The hopping windows that hold a time. Generated statements call this. */
    public static Start[] starts(long timeNs, long lengthNs, long hopNs) {
        List<Start> starts = new ArrayList<>();
        for (long ns = timeNs - Math.floorMod(timeNs, hopNs); timeNs - ns < lengthNs; ns -= hopNs) {
            starts.add(new Start(ns));
        }
        return starts.toArray(Start[]::new);
    }

    /** The tumbling window that holds a time. Generated statements call this. */
    public static long startOf(long timeNs, long lengthNs) {
        return timeNs - Math.floorMod(timeNs, lengthNs);
    }

    static Context aligned(Translation out, Body.Span span, String from) {
        out.useClock();
        long lengthNs = span.length().amount();
        return span.kind() == Body.SpanKind.HOPPING
                ? hopping(out, lengthNs, span.hopNs(), from)
                : tumbling(out, lengthNs, from);
    }

    private static Context tumbling(Translation out, long lengthNs, String from) {
        String name = out.name("Span");
        String length = Epl.number(lengthNs);
        String rest = "Spans.startOf(_first._time, %1$s) + %1$s - _first._time".formatted(length);
        out.add("create context %s\nstart %s as _first\nend pattern [%s]"
                .formatted(name, from, Epl.timer(rest, lengthNs)));
        String start = "Spans.startOf(context._first._time, " + length + ")";
        return new Context(name, from, start, "(" + start + " + " + length + ")");
    }

    private static Context hopping(Translation out, long lengthNs, long hopNs, String from) {
        Declined.when(lengthNs / hopNs > MOST_OVERLAPPING,
                "Esper has no aligned hopping window, and over " + MOST_OVERLAPPING + " contexts would overlap");
        String name = out.name("Span");
        String members = out.name("Members");
        String length = Epl.number(lengthNs);
        String starts = "method:Spans.starts(_e._time, %s, %s)".formatted(length, Epl.number(hopNs));
        out.add("insert into %s\nselect _e.*, _hop.ns as _start\nfrom %s as _e, %s as _hop"
                .formatted(members, from, starts));
        out.add("create context %s\ninitiated by distinct(_start) %s as _first\nterminated by pattern [%s]"
                .formatted(name, members, Epl.timer("_first._start + " + length + " - _first._time", lengthNs)));
        String start = "context._first._start";
        return new Context(name, members + "(_start = " + start + ")", start, "(" + start + " + " + length + ")");
    }

    /** One key's session, which a pattern ends when a gap follows one of its events. */
    static Context session(Translation out, Body.Window window, Aggregates aggregates) {
        out.useClock();
        String name = out.name("Session");
        Source source = window.source();
        Scope event = Scope.of(out.stream(source));
        String filter = event.writeFilter(window.filter());
        long gapNs = window.span().length().amount();

        String ends = out.name("Ends");
        String sameAsLast = sameKeys(window.groupBy(), event, "_e.");
        out.add("insert into %s\nselect _e.* from pattern [every _e=%s -> (timer:interval(%s) and not %s)]".formatted(
                ends, out.filtered(source, filter), Epl.period(gapNs), out.filtered(source, filter, sameAsLast)));
        // Esper wants a key that is no constant, and this one is the same for every event.
        String keys = window.groupBy().isEmpty() ? "_time is null" : event.writeKeys(window.groupBy());
        String sameAsFirst = sameKeys(window.groupBy(), event, "_first.");
        out.add("create context %s\ninitiated by distinct(%s) %s as _first\nterminated by %s".formatted(
                name, keys, out.filtered(source, filter), sameAsFirst == null ? ends : ends + "(" + sameAsFirst + ")"));
        String from = out.filtered(source, filter, sameKeys(window.groupBy(), event, "context._first."));
        String end = "(" + aggregates.last(EventStream.TIME) + " + " + Epl.number(gapNs) + ")";
        return new Context(name, from, "context._first._time", end);
    }

    private static String sameKeys(List<Expr> keys, Scope event, String otherPrefix) {
        Scope other = leaf -> otherPrefix + event.leaf(leaf);
        return Epl.allOf(keys.stream().map(key -> Operators.sameKey(event.write(key), other.write(key), key.type()))
                .toList());
    }
}
