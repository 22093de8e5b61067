package cepbench.esper;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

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
        EventStream stream = out.stream(ranking.source());
        Scope event = Scope.of(stream);
        Spans.Context span =
                Spans.aligned(out, ranking.span(), out.filtered(ranking.source(), event.writeFilter(ranking.filter())));
        Scope scope = leaf -> leaf instanceof Expr.Special special ? bound(special, span) : event.leaf(leaf);
        String sorted = sortedWindow(top, scope::write, List.of(EventStream.TIME, stream.trigger()));
        out.addResults(span.name(), scope.writeAll(ranking.items()), Stamp.closing(span.end(), stream.target()),
                span.from() + sorted + AT_THE_END);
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
                + Epl.clause("having", scope.write(window.having())) + AT_THE_END;
        Stamp stamp = Stamp.closing(span.end(), aggregates.first(stream.target()));
        if (window.top() == null) {
            out.addResults(span.name(), scope.writeAll(window.items()), stamp, from);
        } else {
            addTop(span, scope, stamp, from);
        }
    }

    private String filtered() {
        return out.filtered(window.source(), event.writeFilter(window.filter()));
    }

    private String keepAllIfNeeded() {
        List<Expr> all = new ArrayList<>(window.items());
        all.add(window.having());
        if (window.top() != null) {
            window.top().orderBy().forEach(key -> all.add(key.expr()));
        }
        return all.stream().anyMatch(Aggregates::needsEvents) ? "#keepall" : "";
    }

    /** Gives, from each span's rows, the best of each list. A second context gathers the rows, which come at once. */
    private void addTop(Spans.Context span, Scope scope, Stamp stamp, String from) {
        List<String> further = new ArrayList<>();
        Function<Expr, String> asColumn = expr -> {
            String column = "_key" + further.size();
            further.add(scope.write(expr) + " as " + column);
            return column;
        };
        // A tie goes to the smaller key, and Esper too takes null for the smallest.
        List<String> ties = new ArrayList<>();
        for (int place = 0; place < window.groupBy().size(); place++) {
            ties.add(asColumn.apply(new Expr.GroupKey(window.groupBy().get(place).type(), place)));
        }
        String sorted = sortedWindow(window.top(), asColumn, ties);
        String candidates = out.addCandidates(span.name(), scope.writeAll(window.items()), stamp, further, from);
        String context = out.name("Top");
        out.add("create context %s\ninitiated by distinct(_time) %s as _first\nterminated after %s"
                .formatted(context, candidates, Epl.period(1)));
        out.addResultsFromCandidates(context, candidates + "(_time = context._first._time)" + sorted + AT_THE_END);
    }

    /** Null is last in either direction, where Esper has it last only in descending order. */
    private static String sortedWindow(Body.Top top, Function<Expr, String> write, List<String> ties) {
        Declined.when(top.withTies(), "Esper's sorted window keeps no ties");
        List<String> order = new ArrayList<>();
        for (Body.SortKey key : top.orderBy()) {
            String value = Operators.asKey(write.apply(key.expr()), key.expr().type());
            order.add(key.isDescending() ? value + " desc" : value + " is null, " + value);
        }
        order.addAll(ties);
        List<String> lists = top.by().stream().map(key -> Operators.asKey(write.apply(key), key.type())).toList();
        return (lists.isEmpty() ? "" : Operators.applied("#groupwin", lists))
                + "#sort(" + top.limit() + ", " + String.join(", ", order) + ")";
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
