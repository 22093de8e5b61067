package cepbench.flink.sql;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Query;
import cepbench.kit.Results;
import java.util.ArrayList;
import java.util.List;

/** Windows that the clock completes, as window aggregation and window Top-N. */
final class Windows {
    private final Query query;
    private final Expressions expressions;
    private final Spans spans;
    private final Relation source;
    private final List<String> eventColumns = new ArrayList<>(List.of("*"));
    private final List<String> keys = new ArrayList<>();
    private final Aggregates aggregates;

    private Windows(Catalog catalog, Query query, Body.Span span) {
        this.query = query;
        expressions = catalog.expressions();
        spans = new Spans(span, expressions.functions());
        source = catalog.events(query.body().sources().get(0), spans.clock());
        aggregates = new Aggregates(expressions.functions(), "", aggregate -> {
            boolean needsOrder = List.of("first", "last").contains(aggregate.function());
            Declined.when(needsOrder && span.kind() != Body.SpanKind.TUMBLING,
                    "Flink cannot merge FIRST_VALUE and LAST_VALUE, as hopping windows and sessions need");
            return expressions.aggregate(aggregate, source::leaf);
        });
    }

    static String sql(Catalog catalog, Query query, Body.Window window) {
        return new Windows(catalog, query, window.span()).groups(window);
    }

    static String sql(Catalog catalog, Query query, Body.Ranking ranking) {
        return new Windows(catalog, query, ranking.span()).ranking(ranking);
    }

    private String groups(Body.Window window) {
        for (Expr key : window.groupBy()) {
            keys.add(Sql.addColumn(eventColumns, "_k", expressions.key(key, source::leaf)));
        }
        String passing = "_groups" + Sql.where(expressions.conditions(window.having(), this::leaf));
        List<String> tieBreakers = keys.stream().map(key -> key + " NULLS FIRST").toList();
        String results = results(window.items(), Aggregates.TARGET,
                window.top() == null ? passing : top(window.top(), passing, tieBreakers));

        List<String> groupBy = new ArrayList<>(List.of("window_start", "window_end"));
        groupBy.addAll(keys);
        return """
                %s,
                _groups AS (
                  SELECT %s, %s
                  FROM TABLE(%s)
                  GROUP BY %s)
                %s""".formatted(events(window.filter()), Sql.list(groupBy), aggregates.selectList(), spans.table(keys),
                Sql.list(groupBy), results);
    }

    private String ranking(Body.Ranking ranking) {
        String kept = top(ranking.top(), "TABLE(" + spans.table(keys) + ")", List.of("_order"));
        return events(ranking.filter()) + "\n" + results(ranking.items(), "_id", kept);
    }

    private String events(Expr filter) {
        return "WITH _events AS (SELECT %s %s)"
                .formatted(Sql.list(eventColumns), source.from(query, filter, expressions));
    }

    private String results(List<Expr> items, String target, String rows) {
        return "SELECT %s, %s - 1 AS _time, CAST(%s AS BIGINT) AS _trigger, %s AS _target\nFROM %s".formatted(
                expressions.columns(query, items, this::leaf), spans.endNs(), Results.NO_TRIGGER, target, rows);
    }

    private String top(Body.Top top, String rows, List<String> tieBreakers) {
        Declined.when(top.withTies(), "Flink's window Top-N has only ROW_NUMBER, and so no WITH TIES");
        List<String> partition = new ArrayList<>(List.of("window_start", "window_end"));
        top.by().forEach(key -> partition.add(expressions.key(key, this::leaf)));
        List<String> order = new ArrayList<>();
        for (Body.SortKey key : top.orderBy()) {
            order.add(expressions.key(key.expr(), this::leaf) + (key.isDescending() ? " DESC" : "") + " NULLS LAST");
        }
        order.addAll(tieBreakers);
        return "(\n  SELECT *, ROW_NUMBER() OVER (%sORDER BY %s) AS _place\n  FROM %s)\nWHERE _place <= %s"
                .formatted(Sql.partitionBy(partition), Sql.list(order), rows, top.limit());
    }

    private String leaf(Expr leaf) {
        if (leaf instanceof Expr.Aggregate aggregate) {
            return aggregates.read(aggregate);
        }
        if (leaf instanceof Expr.GroupKey key) {
            return keys.get(key.place());
        }
        if (leaf instanceof Expr.Special special) {
            return switch (special.name()) {
                case "WindowStart" -> spans.startNs();
                case "WindowEnd" -> spans.endNs();
                default -> "_place";
            };
        }
        return source.leaf(leaf);
    }
}
