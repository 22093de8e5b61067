package cepbench.esper;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import java.util.ArrayList;
import java.util.List;

/** Windows that an event completes are data windows, and those that the clock completes are contexts. */
final class Windows {
    private static final String AT_THE_END = "\noutput snapshot when terminated";

    private final Translation out;
    private final Body.Window window;
    private final EventStream stream;
    private final Scope event;
    private final String keys;

    private Windows(Translation out, Body.Window window) {
        this.out = out;
        this.window = window;
        stream = out.stream(window.source());
        event = Scope.of(stream);
        keys = event.writeKeys(window.groupBy());
    }

    static void translate(Translation out, Body.Window window) {
        out.requireOrder();
        Body.Span span = window.span();
        Windows windows = new Windows(out, window);
        if (span.kind() == Body.SpanKind.RUNNING || span.kind() == Body.SpanKind.SLIDING || span.length().isEvents()) {
            windows.completedByEvents();
        } else {
            windows.completedByClock();
        }
    }

    /** The top events of each span are a sorted data window in its context. */
    static void translate(Translation out, Body.Ranking ranking) {
        out.requireOrder();
        Body.Top top = ranking.top();
        Declined.when(top.withTies(), "Esper's sorted window keeps no ties");
        EventStream stream = out.stream(ranking.source());
        Scope event = Scope.of(stream);
        Spans.Context span =
                Spans.aligned(out, ranking.span(), out.filtered(ranking.source(), event.write(ranking.filter())));
        Scope scope = leaf -> leaf instanceof Expr.Special special ? bound(special, span) : event.leaf(leaf);
        List<String> order = sortKeys(top, scope);
        order.addAll(List.of(EventStream.TIME, stream.trigger()));
        String lists = top.by().isEmpty() ? "" : "#groupwin(" + scope.writeKeys(top.by()) + ")";
        String sorted = "#sort(" + top.limit() + ", " + String.join(", ", order) + ")";
        out.addResults(span.name(), scope.writeAll(ranking.items()), Stamp.closing(span.end(), stream.target()),
                span.from() + lists + sorted + AT_THE_END);
    }

    private void completedByEvents() {
        out.giveOnePerEvent();
        String dataWindow = dataWindow();
        Aggregates aggregates = new Aggregates(event, !dataWindow.isEmpty());
        Scope scope = scope(aggregates, null);
        String target = aggregates.first(stream.target());
        // With a property outside the aggregates, Esper gives a row for each event, and otherwise for each group.
        Stamp stamp = window.span().kind() == Body.SpanKind.TUMBLING
                ? new Stamp(aggregates.last(EventStream.TIME), aggregates.last(stream.trigger()), target)
                : Stamp.of("", stream).withTarget(target);
        String from = filtered() + dataWindow + Epl.clause("group by", keys);
        List<String> values = scope.writeAll(window.items());
        Expr having = window.having();
        if (having != null && having.contains(Expr.Current.class::isInstance)) {
            out.addResultsIf(scope.write(having), values, stamp, from);
        } else {
            out.addResults(null, values, stamp, from + Epl.clause("having", scope.write(having)));
        }
    }

    private String dataWindow() {
        Body.Span span = window.span();
        if (span.kind() == Body.SpanKind.RUNNING) {
            return keepAllIfNeeded();
        }
        if (!span.length().isEvents()) {
            return "#ext_timed(_time, " + Epl.period(span.length().amount()) + ")";
        }
        String kind = span.kind() == Body.SpanKind.SLIDING ? "#length(" : "#length_batch(";
        return (keys.isEmpty() ? "" : "#groupwin(" + keys + ")") + kind + span.length().amount() + ")";
    }

    private void completedByClock() {
        String dataWindow = keepAllIfNeeded();
        Aggregates aggregates = new Aggregates(event, !dataWindow.isEmpty());
        Spans.Context span = window.span().kind() == Body.SpanKind.SESSION
                ? Spans.session(out, window, aggregates)
                : Spans.aligned(out, window.span(), filtered());
        Scope scope = scope(aggregates, span);
        String from = span.from() + dataWindow + Epl.clause("group by", keys)
                + Epl.clause("having", scope.write(window.having())) + AT_THE_END + top(scope);
        Stamp stamp = Stamp.closing(span.end(), aggregates.first(stream.target()));
        out.addResults(span.name(), scope.writeAll(window.items()), stamp, from);
    }

    private String filtered() {
        return out.filtered(window.source(), event.write(window.filter()));
    }

    private String keepAllIfNeeded() {
        List<Expr> all = new ArrayList<>(window.items());
        all.add(window.having());
        if (window.top() != null) {
            window.top().orderBy().forEach(key -> all.add(key.expr()));
        }
        return all.stream().anyMatch(Aggregates::needsEvents) ? "#keepall" : "";
    }

    /** A tie goes to the smaller key, and Esper too takes null for the smallest. */
    private String top(Scope scope) {
        Body.Top top = window.top();
        if (top == null) {
            return "";
        }
        Declined.when(top.withTies() || !top.by().isEmpty(), "Esper's `limit` keeps no ties, and has one list");
        List<String> order = sortKeys(top, scope);
        if (!keys.isEmpty()) {
            order.add(keys);
        }
        return "\norder by " + String.join(", ", order) + " limit " + top.limit();
    }

    /** Null is last in either direction, where Esper has it last only in descending order. */
    private static List<String> sortKeys(Body.Top top, Scope scope) {
        List<String> order = new ArrayList<>();
        for (Body.SortKey key : top.orderBy()) {
            String value = Operators.asKey(scope.write(key.expr()), key.expr().type());
            order.add(key.isDescending() ? value + " desc" : value + " is null, " + value);
        }
        return order;
    }

    private Scope scope(Aggregates aggregates, Spans.Context span) {
        return leaf -> {
            if (leaf instanceof Expr.Aggregate aggregate) {
                return aggregates.write(aggregate);
            }
            if (leaf instanceof Expr.GroupKey key) {
                return Operators.asKey(event.write(window.groupBy().get(key.place())), key.type());
            }
            return leaf instanceof Expr.Special special ? bound(special, span) : event.leaf(leaf);
        };
    }

    private static String bound(Expr.Special special, Spans.Context span) {
        return switch (special.name()) {
            case "WindowStart" -> span.start();
            case "WindowEnd" -> span.end();
            default -> throw Scope.cannotRead(special);
        };
    }
}
