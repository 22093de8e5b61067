package cepbench.flink.sql;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Query;
import cepbench.kit.Results;
import java.util.ArrayList;
import java.util.List;

/** Interval joins. The rowtimes, in milliseconds, bound Flink's state, and the times in nanoseconds decide. */
final class Joins {
    private Joins() { }

    static String sql(Catalog catalog, Query query, Body.Join join) {
        Declined.when(join.within() == null, "Flink's temporal join also finds later rows of the same millisecond");
        Declined.when(join.within().isEvents(), "Flink SQL has no join within a number of events");
        Expressions expressions = catalog.expressions();
        Relation left = catalog.events(join.left(), Clock.MILLIS);
        Relation right = catalog.events(join.right(), Clock.MILLIS);
        Expressions.Leaves leaves = leaf -> {
            Expr.Bound bound = (Expr.Bound) leaf;
            return bound.slot() == 0 ? "l." + left.column(bound.attribute()) : "r." + right.column(bound.attribute());
        };

        long withinNs = join.within().amount();
        String reach = Sql.interval(Clock.MILLIS.reach(withinNs));
        List<String> on = new ArrayList<>(expressions.conditions(join.on(), leaves));
        on.add("r._rowtime BETWEEN l._rowtime - " + reach + " AND l._rowtime + " + reach);
        on.add("ABS(l._time - r._time) < " + withinNs + " AND l._id <> r._id");

        String time = "GREATEST(l._time, r._time)";
        String trigger = "CASE WHEN l._order > r._order THEN l._id ELSE r._id END";
        String target = "CASE WHEN l._order > r._order THEN r._id ELSE l._id END";
        if (join.outer() != null) {
            String alone = "CASE WHEN l._id IS NULL OR r._id IS NULL THEN %s ELSE %s END";
            time = alone.formatted("COALESCE(l._time, r._time) + " + (withinNs - 1), time);
            trigger = alone.formatted(Results.NO_TRIGGER, trigger);
            target = alone.formatted("COALESCE(l._id, r._id)", target);
        }
        return """
                SELECT %s,
                  %s AS _time,
                  %s AS _trigger,
                  %s AS _target
                FROM (SELECT * %s) l %s JOIN (SELECT * %s) r
                ON %s%s""".formatted(expressions.columns(query, join.items(), leaves), time, trigger, target,
                left.from(query, null, expressions), join.outer() == null ? "INNER" : join.outer(),
                right.from(query, null, expressions), String.join("\n  AND ", on),
                Sql.where(expressions.conditions(join.filter(), leaves)));
    }
}
