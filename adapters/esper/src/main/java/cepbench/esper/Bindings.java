package cepbench.esper;

import cepbench.kit.Declined;
import cepbench.kit.Expr;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** Aggregates over a fixed number of events, each of which has a tag of its own. */
final class Bindings {
    /** A repeat with a fixed count is spelled out, up to this many events in a pattern. */
    static final int MOST_TAGS = 64;

    private Bindings() { }

    /** {@code scopeOf} gives the scope in which a tag's event is the one in hand. */
    static String aggregate(Expr.Aggregate aggregate, List<String> tags, Function<String, Scope> scopeOf) {
        Declined.when(aggregate.filter() != null, "the adapter has no EPL for FILTER in a pattern");
        List<String> values = new ArrayList<>();
        for (String tag : tags) {
            Scope scope = scopeOf.apply(tag);
            boolean countsEvents = aggregate.arguments().isEmpty();
            values.add(scope.write(countsEvents ? new Expr.Current(null, Expr.TIME) : aggregate.arguments().get(0)));
        }
        String count = total(values, "(case when %s is null then 0L else 1L end)");
        if (aggregate.function().equals("count")) {
            return count;
        }
        if (values.isEmpty() && !aggregate.function().equals("count_distinct")) {
            return Epl.nullOf(aggregate.type());
        }
        String present = "{" + String.join(", ", values) + "}.where(_v => _v is not null)";
        return switch (aggregate.function()) {
            case "first" -> firstPresent(values);
            case "last" -> {
                Collections.reverse(values);
                yield firstPresent(values);
            }
            case "sum" -> "(case when " + count + " > 0 then " + total(values, "coalesce(%s, 0L)") + " end)";
            case "avg" -> "(" + total(values, "coalesce(cast(%s, double), 0.0)") + " / " + count + ")";
            case "min", "max" -> present + "." + aggregate.function() + "()";
            default -> throw new Declined("the adapter has no EPL for " + aggregate.function() + " in a pattern");
        };
    }

    static String firstPresent(List<String> values) {
        return values.size() == 1 ? values.get(0) : Operators.applied("coalesce", values);
    }

    private static String total(List<String> values, String form) {
        return values.isEmpty() ? "0L" : "(" + String.join(" + ", values.stream().map(form::formatted).toList()) + ")";
    }
}
