package cepbench.flink.sql;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Query;
import java.util.ArrayList;
import java.util.List;

/** Windows that an event completes, as {@code OVER}. Flink keeps rows of one rowtime in the order of their arrival. */
final class Frames {
    private Frames() { }

    static String sql(Catalog catalog, Query query, Body.Window window, boolean usesRange) {
        Body.Extent length = window.span().length();
        boolean isByTime = length != null && !length.isEvents();
        Declined.when(isByTime && !usesRange, "a RANGE frame also holds later rows of the same time; "
                + "if events of one key never share a time, try `flink-sql:sliding=range`");
        Expressions expressions = catalog.expressions();
        Relation source = catalog.events(window.source(), isByTime ? Clock.NANOS : Clock.MILLIS);

        List<String> eventColumns = new ArrayList<>(List.of("*"));
        List<String> keys = new ArrayList<>();
        for (Expr key : window.groupBy()) {
            keys.add(Sql.addColumn(eventColumns, "_k", expressions.key(key, source::leaf)));
        }
        String events = "SELECT " + Sql.list(eventColumns) + " " + source.from(query, window.filter(), expressions);

        Aggregates aggregates = new Aggregates(
                expressions.functions(), " OVER w", aggregate -> expressions.aggregate(aggregate, source::leaf));
        Expressions.Leaves leaves = leaf -> {
            if (leaf instanceof Expr.Aggregate aggregate) {
                return aggregates.read(aggregate);
            }
            return leaf instanceof Expr.GroupKey key ? keys.get(key.place()) : source.leaf(leaf);
        };
        String columns = expressions.columns(query, window.items(), leaves);
        List<String> conditions = new ArrayList<>(expressions.conditions(window.having(), leaves));
        if (window.span().kind() == Body.SpanKind.TUMBLING) {
            events = "SELECT *, COUNT(*) OVER %s AS _count FROM (%s)".formatted(frame(keys, null), events);
            conditions.add("MOD(_count, CAST(" + length.amount() + " AS BIGINT)) = 0");
        }
        return """
                WITH _events AS (%s),
                _frames AS (
                  SELECT *, %s FROM _events
                  WINDOW w AS %s)
                SELECT %s, _time, _id AS _trigger, %s AS _target
                FROM _frames%s""".formatted(events, aggregates.selectList(), frame(keys, length), columns,
                Aggregates.TARGET, Sql.where(conditions));
    }

    /** With no length, it holds all earlier rows. */
    private static String frame(List<String> keys, Body.Extent length) {
        String start = "ROWS BETWEEN UNBOUNDED";
        if (length != null) {
            long reach = length.amount() - 1;
            start = length.isEvents() ? "ROWS BETWEEN " + reach : "RANGE BETWEEN " + Sql.interval(reach);
        }
        return "(" + Sql.partitionBy(keys) + "ORDER BY _rowtime " + start + " PRECEDING AND CURRENT ROW)";
    }
}
