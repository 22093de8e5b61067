package cepbench.esper;

import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Type;
import java.util.Arrays;

/** A window's aggregates in EPL. */
final class Aggregates {
    private static final long LARGEST_DENOMINATOR = 1_000_000_000;

    private final Scope event;
    private final boolean hasDataWindow;

    /** Without a data window, no event leaves and Esper need keep none. */
    Aggregates(Scope event, boolean hasDataWindow) {
        this.event = event;
        this.hasDataWindow = hasDataWindow;
    }

    /** Whether the expression can be computed only from events that a data window keeps. */
    static boolean needsEvents(Expr expr) {
        return expr != null && expr.contains(
                part -> part instanceof Expr.Aggregate aggregate && aggregate.function().equals("percentile"));
    }

    String first(String value) {
        return (hasDataWindow ? "first(" : "firstever(") + value + ")";
    }

    String last(String value) {
        return (hasDataWindow ? "last(" : "lastever(") + value + ")";
    }

    String write(Expr.Aggregate aggregate) {
        String filter = event.write(aggregate.filter());
        if (aggregate.arguments().isEmpty()) {
            return filter == null ? "count(*)" : "count(*, " + filter + ")";
        }
        Expr argument = aggregate.arguments().get(0);
        // Aggregates skip nulls, so this applies the filter whatever the function.
        String value = filter == null
                ? event.write(argument)
                : "(case when " + filter + " then " + event.write(argument) + " end)";
        return switch (aggregate.function()) {
            case "count", "sum", "median" -> aggregate.function() + "(" + value + ")";
            case "min", "max" -> {
                Declined.when(argument.type() == Type.BOOLEAN, "Esper has no order of bools");
                yield aggregate.function() + "(" + value + ")";
            }
            case "count_distinct" -> "count(distinct " + Operators.asKey(value, argument.type()) + ")";
            // Esper's mean of longs would wrap with their sum.
            case "avg" -> "avg(cast(" + value + ", double))";
            case "first" -> first(value + ", filter: " + value + " is not null");
            case "last" -> last(value + ", filter: " + value + " is not null");
            case "stddev_samp" -> "stddev(" + value + ")";
            case "var_samp" -> "(stddev(%1$s) * stddev(%1$s))".formatted(value);
            case "var_pop" -> populationVariance(value);
            case "stddev_pop" -> "Functions.sqrt(" + populationVariance(value) + ")";
            case "percentile" -> percentile(aggregate, value);
            case "min_by", "max_by" -> fieldOfExtreme(aggregate, filter);
            default -> throw new Declined("Esper has no aggregate for " + aggregate.function());
        };
    }

    /** Esper's aggregate gives a whole event, and of equal ones the earliest. */
    private String fieldOfExtreme(Expr.Aggregate aggregate, String filter) {
        Expr given = aggregate.arguments().get(0);
        Expr order = aggregate.arguments().get(1);
        String field = event.write(given);
        // Esper cannot read a keyword there, or a name such as _time, even between backticks.
        Declined.when(!(given instanceof Expr.Current) || !Character.isLetter(field.charAt(0)),
                "the adapter has " + aggregate.function() + " only of a field with a plain name, and not of time");
        String function = (aggregate.function().equals("min_by") ? "minby" : "maxby") + (hasDataWindow ? "" : "ever");
        String key = Operators.asKey(event.write(order), order.type());
        String counts = Epl.allOf(Arrays.asList(key + " is not null", filter));
        return "%s(%s, filter: %s).%s".formatted(function, key, counts, field);
    }

    private static String populationVariance(String value) {
        String count = "count(" + value + ")";
        String variance = "stddev(%1$s) * stddev(%1$s) * (%2$s - 1) / %2$s".formatted(value, count);
        return "(case when " + count + " = 1 then 0.0 else " + variance + " end)";
    }

    private static String percentile(Expr.Aggregate aggregate, String value) {
        long numerator = (Long) ((Expr.Literal) aggregate.arguments().get(1)).value();
        long denominator = (Long) ((Expr.Literal) aggregate.arguments().get(2)).value();
        Declined.when(denominator > LARGEST_DENOMINATOR, "the rank of a percentile with over 9 digits would overflow");
        String rank = "max(1L, (count(%s) * %dL + %dL) / %dL)"
                .formatted(value, numerator, denominator - 1, denominator);
        return "window(%1$s, filter: %1$s is not null).orderBy().take(%2$s).lastOf()".formatted(value, rank);
    }
}
