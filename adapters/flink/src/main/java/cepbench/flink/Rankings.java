package cepbench.flink;

import cepbench.kit.Body;
import cepbench.kit.Expr;
import cepbench.kit.Exprs;
import cepbench.kit.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** {@code ORDER BY .. LIMIT} as a window function that sorts, since DataStream has no operator for it. */
final class Rankings {
    private static final Body.Span ONE_INSTANT = new Body.Span(Body.SpanKind.TUMBLING, new Body.Extent(false, 1), 0);

    private Rankings() { }

    static DataStream<Event> ofEvents(Dataflow dataflow, Query query, Body.Ranking ranking) {
        DataStream<Event> events = dataflow.inOrder(query, ranking.source(), ranking.filter());
        return rank(dataflow, query, events, ranking, 0);
    }

    /** A first window gives a row for each group, with all that is read of it. A second ranks the rows of one time. */
    static DataStream<Event> ofGroups(Dataflow dataflow, Query query, Body.Window window) {
        List<Expr> row = new ArrayList<>();
        for (Expr key : window.groupBy()) {
            row.add(new Expr.GroupKey(key.type(), row.size()));
        }
        UnaryOperator<Expr> fromRow = expr -> Exprs.withLeaves(expr, leaf -> {
            if (leaf instanceof Expr.Special special && special.name().equals("RowNumber")) {
                return leaf;
            }
            if (!row.contains(leaf)) {
                row.add(leaf);
            }
            return new Expr.Current(leaf.type(), row.indexOf(leaf));
        });
        Body.Top written = window.top();
        List<Body.SortKey> orderBy = written.orderBy().stream()
                .map(key -> new Body.SortKey(fromRow.apply(key.expr()), key.isDescending())).toList();
        Body.Top top =
                new Body.Top(orderBy, written.limit(), written.withTies(), written.by().stream().map(fromRow).toList());
        List<Expr> items = window.items().stream().map(fromRow).toList();

        DataStream<Event> groups = Windows.build(dataflow, query, new Body.Window(
                window.source(), window.filter(), window.span(), window.groupBy(), window.having(), null, row));
        return rank(dataflow, query, groups, new Body.Ranking(null, null, ONE_INSTANT, top, items),
                window.groupBy().size());
    }

    private static DataStream<Event> rank(
            Dataflow dataflow, Query query, DataStream<Event> events, Body.Ranking ranking, int tieFields) {
        Expressions expressions = new Expressions();
        Body.Top top = ranking.top();
        Expression[] by = expressions.of(top.by());
        // A key that reads the window's bounds cannot be known before the window is.
        boolean isKeyed = top.by().stream().noneMatch(key -> key.contains(Expr.Special.class::isInstance));
        Ranker ranker = new Ranker(by, expressions.of(top.orderBy().stream().map(Body.SortKey::expr).toList()),
                top.orderBy().stream().map(Body.SortKey::isDescending).toList(), tieFields, top.limit(),
                top.withTies(), new Projection(query, expressions.of(ranking.items())));
        return Spans.byClock(dataflow.keyed(events, isKeyed ? by : new Expression[0]), ranking.span())
                .apply(ranker, new EventType());
    }

    private record Ranked(Event current, TimeWindow window, Object[] sortKeys, long rowNumber) implements Scope {
        @Override
        public long windowStartNs() {
            return window.getStart();
        }

        @Override
        public long windowEndNs() {
            return window.getEnd();
        }
    }

    /** The first {@code tieFields} fields break a tie, and after those the order of the events. */
    private record Ranker(Expression[] by, Expression[] orderBy, List<Boolean> descending, int tieFields, long limit,
            boolean withTies, Projection projection) implements WindowFunction<Event, Event, Object, TimeWindow> {
        @Override
        public void apply(Object key, TimeWindow window, Iterable<Event> events, Collector<Event> results) {
            Map<Object, List<Ranked>> lists = new HashMap<>();
            for (Event event : events) {
                Scope scope = new Ranked(event, window, null, 0);
                lists.computeIfAbsent(Keys.of(by, scope), absent -> new ArrayList<>())
                        .add(new Ranked(event, window, Expression.values(orderBy, scope), 0));
            }
            lists.values().forEach(rows -> keepTop(rows, window, results));
        }

        private void keepTop(List<Ranked> rows, TimeWindow window, Collector<Event> results) {
            rows.sort(this::compare);
            for (int place = 0; place < rows.size(); place++) {
                if (place >= limit && !(withTies && compareSortKeys(rows.get(place - 1), rows.get(place)) == 0)) {
                    return;
                }
                Event event = rows.get(place).current();
                results.collect(projection.byClock(window.getEnd(), event, new Ranked(event, window, null, place + 1)));
            }
        }

        private int compare(Ranked a, Ranked b) {
            int order = compareSortKeys(a, b);
            for (int field = 0; order == 0 && field < tieFields; field++) {
                order = Values.compare(a.current().values()[field], b.current().values()[field]);
            }
            return order;
        }

        /** Null is last in either direction. */
        private int compareSortKeys(Ranked a, Ranked b) {
            for (int place = 0; place < orderBy.length; place++) {
                Object x = a.sortKeys()[place];
                Object y = b.sortKeys()[place];
                boolean isReversed = x == null || y == null || descending.get(place);
                int order = isReversed ? Values.compare(y, x) : Values.compare(x, y);
                if (order != 0) {
                    return order;
                }
            }
            return 0;
        }
    }
}
