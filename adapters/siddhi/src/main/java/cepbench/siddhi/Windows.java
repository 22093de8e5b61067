package cepbench.siddhi;

import cepbench.kit.Body;
import cepbench.kit.Clock;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Exprs;
import cepbench.kit.PlainAggregates;
import cepbench.kit.Results;
import cepbench.kit.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One Siddhi query aggregates, and a second computes from its columns where there is more to do. Siddhi
 * updates an aggregate only when it evaluates it, and applies {@code having} to a batch's partial totals.
 */
final class Windows {
    private final Translation out;
    private final Body.Window window;
    private final Body.Span span;
    private final EventStream stream;
    private final Scope event;
    /** The first query's columns, each with its name. */
    private final Map<String, String> totals = new LinkedHashMap<>();

    Windows(Translation out, Body.Window window) {
        this.out = out;
        this.window = window;
        span = window.span();
        stream = out.stream(window.source());
        event = stream.scope("");
    }

    void translate() {
        Declined.when(window.top() != null, "the adapter has no translation of ORDER BY .. LIMIT");
        String windowText = windowText();
        Scope scope = this::leaf;
        List<String> values = scope.values(window.items());
        List<String> having = scope.conditions(window.having());
        String target = column("bench:first(" + stream.target() + ")");
        List<String> stamp = Clock.closes(span)
                ? List.of(column(windowStart() + " + " + Syntax.number(span.length().amount() - 1)),
                        column(Syntax.number(Results.NO_TRIGGER)), target)
                : List.of(column(EventStream.TIME), column(stream.trigger()), target);

        if (having.isEmpty() && totals.values().containsAll(values)) {
            addAggregation(windowText, out.columns(definitions(values), definitions(stamp)), out.output().name());
        } else {
            String inner = out.newName("Totals");
            List<String> columns = new ArrayList<>();
            totals.forEach((definition, name) -> columns.add(definition + " as " + name));
            addAggregation(windowText, columns, inner);
            String filter = having.isEmpty() ? "" : "[" + String.join(" and ", having) + "]";
            out.add(out.results(inner + filter, out.columns(values, stamp)));
        }
    }

    private String windowText() {
        Body.Extent length = span.length();
        return switch (span.kind()) {
            case RUNNING -> "";
            case SLIDING -> length.isEvents() ? "#window.length(" + length.amount() + ")"
                    : "#window.externalTime(_time, " + Syntax.period(length.amount()) + ")";
            case TUMBLING -> length.isEvents() ? "#window.lengthBatch(" + length.amount() + ")"
                    : "#window.timeBatch(%s, %dL)"
                            .formatted(Syntax.period(length.amount()), Clock.SCALED_EPOCH % length.amount());
            case HOPPING -> throw new Declined("Siddhi has no hopping window");
            case SESSION -> throw new Declined("Siddhi's session window gives events, and no total for each session");
        };
    }

    private void addAggregation(String windowText, List<String> columns, String destination) {
        String from = out.filtered(window.source(), window.filter());
        String ending = "insert into " + destination;
        List<Expr> keys = window.groupBy();
        if (keys.isEmpty() || (span.length() != null && span.length().isEvents())) {
            out.addPartitioned(Map.of(window.source(), keys),
                    Translation.statement(from + windowText, columns, ending));
            return;
        }
        List<String> groupBy = event.values(keys);
        // Siddhi groups only by attributes, and would part 0.0 from -0.0.
        if (!keys.stream().allMatch(key -> key instanceof Expr.Current && key.type() != Type.FLOAT)) {
            String keyed = out.newName("Keyed");
            List<String> row = stream.attributes();
            row.add(Syntax.key(groupBy) + " as _key");
            out.add(Translation.statement(from, row, "insert into " + keyed));
            from = keyed;
            groupBy = List.of("_key");
        }
        out.add(Translation.statement(
                from + windowText, columns, "group by " + String.join(", ", groupBy) + "\n" + ending));
    }

    /** Outside an aggregate, Siddhi reads the last event of the window and key. */
    private String leaf(Expr leaf) {
        if (leaf instanceof Expr.Aggregate aggregate) {
            boolean isSlidingIntSum = isSliding() && aggregate.function().equals("sum") && leaf.type() == Type.INT;
            // Siddhi makes floats of a sum and of the int that leaves it.
            Expr plain = isSlidingIntSum ? PlainAggregates.sumInHalves(Exprs.input(aggregate))
                    : PlainAggregates.of(aggregate);
            Scope aggregators = each -> column(aggregator((Expr.Aggregate) each));
            return aggregators.value(plain);
        }
        if (leaf instanceof Expr.GroupKey key) {
            return column(event.value(window.groupBy().get(key.place())));
        }
        if (leaf instanceof Expr.Special bound) {
            boolean isStart = bound.name().equals("WindowStart");
            return column(windowStart() + (isStart ? "" : " + " + Syntax.number(span.length().amount())));
        }
        return column(event.value(leaf));
    }

    private String aggregator(Expr.Aggregate aggregate) {
        String function = aggregate.function();
        if (function.equals("min") || function.equals("max")) {
            Declined.when(aggregate.type() == Type.TEXT || aggregate.type() == Type.BOOLEAN,
                    "Siddhi's min and max take numbers");
            Declined.when(isSliding(), "in a sliding window, Siddhi's min and max lose a value that comes twice");
        }
        String name = switch (function) {
            case "count_distinct" -> "distinctCount";
            case "first", "last" -> "bench:" + function;
            default -> function;
        };
        String call = Syntax.applied(name, event.values(aggregate.arguments()));
        boolean canOverflow = function.equals("sum") && aggregate.type() == Type.FLOAT;
        return canOverflow ? Syntax.java("Functions.finite", List.of(call)) : call;
    }

    private boolean isSliding() {
        return span.kind() == Body.SpanKind.SLIDING;
    }

    private String windowStart() {
        return "_time - (_time %% %1$s + %1$s) %% %1$s".formatted(Syntax.number(span.length().amount()));
    }

    private String column(String definition) {
        return totals.computeIfAbsent(definition, missing -> "_c" + totals.size());
    }

    private List<String> definitions(List<String> names) {
        Map<String, String> byName = new LinkedHashMap<>();
        totals.forEach((definition, name) -> byName.put(name, definition));
        return names.stream().map(byName::get).toList();
    }
}
