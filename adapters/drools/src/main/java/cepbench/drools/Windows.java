package cepbench.drools;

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
 * Each open window is a fact, and so is each of its rows, over which a rule accumulates. An arrival takes an
 * event to the window of its key.
 */
final class Windows {
    private final Translation out;
    private final Body.Window window;
    private final Body.Span span;
    private final FactType type;
    private final String arrival;
    private final String open;
    private final String row;
    /** A row's members, as their type and value, each with its name. */
    private final Map<List<String>, String> members = new LinkedHashMap<>();
    /** The calls of accumulate functions, each with its variable. */
    private final Map<String, String> totals = new LinkedHashMap<>();

    Windows(Translation out, Body.Window window) {
        this.out = out;
        this.window = window;
        span = window.span();
        type = out.stream(window.source());
        arrival = out.newName("Arrival");
        open = out.newName("Window");
        row = out.newName("Row");
    }

    void translate() {
        Declined.when(window.top() != null, "Drools has nothing that sorts, for ORDER BY .. LIMIT");
        Declined.when(span.kind() == Body.SpanKind.RUNNING, "Drools accumulates only over facts that it keeps");
        String target = Java.cast(Type.INT, edge("earliest", type.target("$e")));
        String result = Clock.closes(span)
                ? out.resultIf(window.having(), this::leaf, window.items(), "$w.getUntil() - 1",
                        Results.NO_TRIGGER + "L", target)
                : out.resultIf(window.having(), this::leaf, window.items(),
                        type.time("$e"), type.trigger("$e"), target);

        addArrivals();
        if (span.kind() == Body.SpanKind.SLIDING) {
            addSliding(result);
        } else {
            addClosing(result);
        }
    }

    /** Adds the types, and the rules that open a window and give it a row. */
    private void addArrivals() {
        boolean isInTimeWindow = span.kind() == Body.SpanKind.SLIDING && !span.length().isEvents();
        List<String> declared = new ArrayList<>(List.of(Translation.KEY, "place : long", "displaces : long"));
        List<String> values = new ArrayList<>(List.of("$key", "$w.getCount()", "$w.getCount() - " + length()));
        members.forEach((member, name) -> {
            declared.add(name + " : " + member.get(0));
            values.add(member.get(1));
        });
        Declined.when(declared.size() > FactType.MOST_FIELDS, "a declared type has no room for so many aggregates");
        out.declare(row + (isInTimeWindow ? Translation.expiring(span.length().amount()) : ""), declared);
        out.declare(arrival, List.of(Translation.KEY, "e : " + type.name(), "since : long"));
        out.declare(open,
                List.of(Translation.KEY, "e : " + type.name(), "since : long",
                        "until : long", "delay : long", "count : long"));

        String key = type.scope("$e").key(window.groupBy());
        String time = type.time("$e");
        String insertion = "insert(new " + arrival + "(" + key + ", $e, " + time + "));";
        if (Clock.closes(span) && span.kind() != Body.SpanKind.SESSION) {
            String hop = span.kind() == Body.SpanKind.HOPPING ? span.hopNs() + "L" : length();
            insertion = ("for (long since = %1$s - Math.floorMod(%1$s, %2$s); %1$s - since < %3$s; since -= %2$s) {\n"
                    + "    insert(new %4$s(%5$s, $e, since));\n  }")
                    .formatted(time, hop, length(), arrival, Java.keyOf(List.of(key, "since")));
        }
        out.rule("arrive", 6, List.of(out.event(window.source(), window.filter())), insertion);
        out.rule("open", 5, List.of(arrival + "($key : key, $e : e, $since : since)", "not " + open + "(key == $key)"),
                "insert(new %1$s($key, $e, $since, $since + %2$s, $since + %2$s - %3$s, 0L));"
                        .formatted(open, length(), time));

        List<String> then = new ArrayList<>(List.of("$w.setCount($w.getCount() + 1);",
                "insert(new " + row + "(" + String.join(", ", values) + "));"));
        if (span.kind() != Body.SpanKind.SLIDING) {
            then.add("delete($a);");
        }
        if (span.kind() == Body.SpanKind.SESSION) {
            then.add("delete($w);");
            then.add("insert(new %1$s($key, $e, $w.getSince(), %2$s + %3$s, %3$s, 0L));"
                    .formatted(open, time, length()));
        } else if (span.kind() == Body.SpanKind.TUMBLING && span.length().isEvents()) {
            then.add("if ($w.getCount() == " + length() + ") { insert(new " + due() + "($key, $e, $w)); }");
        }
        out.rule("add", 4, List.of("$a : " + arrival + "($key : key, $e : e)", "$w : " + open + "(key == $key)"),
                then.toArray(String[]::new));
    }

    /** The totals follow the rows that come and go, and an arrival reads them. */
    private void addSliding(String result) {
        String over = "";
        if (span.length().isEvents()) {
            // Drools' own `window:length` counts the events of all keys together.
            out.rule("slide", 3, List.of(row + "($key : key, $place : displaces)",
                    "$old : " + row + "(key == $key, place == $place)"), "delete($old);");
        } else {
            over = " over window:time(" + Translation.period(span.length().amount()) + ")";
            out.rule("close", 0, List.of("$w : " + open + "($key : key)", "not " + row + "(key == $key)"),
                    "delete($w);");
        }
        out.rule("report", 1, List.of("$w : " + open + "($key : key)", accumulation(over),
                "$a : " + arrival + "(key == $key, $e : e)"), result, "delete($a);");
    }

    /** The totals are worked out once, when the window is due. */
    private void addClosing(String result) {
        out.declare(due(), List.of(Translation.KEY, "e : " + type.name(), "owner : " + open));
        if (Clock.closes(span)) {
            out.timerRule("come due", List.of("$w : " + open + "($key : key, $e : e, $delay : delay)"),
                    "insert(new " + due() + "($key, $e, $w));");
        }
        String dueWindow = "$d : " + due() + "($key : key, $e : e, $w : owner)";
        String done = out.newName("Done");
        out.declare(done, List.of(Translation.KEY));
        out.rule("report", 3, List.of(dueWindow, accumulation("")), result, "delete($w);", "delete($d);",
                "insert(new " + done + "($key));");
        out.rule("drop rows", 2, List.of(done + "($key : key)", "$r : " + row + "(key == $key)"), "delete($r);");
        out.rule("forget", 1, List.of("$d : " + done + "()"), "delete($d);");
    }

    private String due() {
        return open + "Due";
    }

    private String length() {
        return span.length().amount() + "L";
    }

    private String accumulation(String over) {
        List<String> bindings = new ArrayList<>(List.of("key == $key"));
        members.values().forEach(name -> bindings.add("$" + name + " : " + name));
        List<String> calls = new ArrayList<>();
        totals.forEach((call, variable) -> calls.add(variable + " : " + call));
        return "accumulate(" + row + "(" + String.join(", ", bindings) + ")" + over + ";\n    "
                + String.join(", ", calls) + ")";
    }

    /** {@code $e} is one of the window's events, and the last if an event completes it. */
    private String leaf(Expr leaf) {
        if (leaf instanceof Expr.Aggregate aggregate) {
            Java functions = each -> total((Expr.Aggregate) each);
            return functions.value(PlainAggregates.of(aggregate));
        }
        if (leaf instanceof Expr.GroupKey key) {
            return type.scope("$e").value(window.groupBy().get(key.place()));
        }
        if (leaf instanceof Expr.Special bound) {
            return bound.name().equals("WindowStart") ? "$w.getSince()" : "$w.getUntil()";
        }
        return type.scope("$e").value(leaf);
    }

    private String total(Expr.Aggregate aggregate) {
        Type of = aggregate.type();
        if (aggregate.function().equals("count")) {
            return Java.cast(of, call("count(1)"));
        }
        Expr input = aggregate.arguments().get(0);
        Java event = type.scope("$e");
        return switch (aggregate.function()) {
            case "first" -> Java.cast(of, edge("earliest", event.value(input)));
            case "last" -> Java.cast(of, edge("latest", event.value(input)));
            case "count_distinct" -> "Long.valueOf(" + call("collectSet(" + member(input) + ")") + ".size())";
            case "sum" -> {
                // Drools' sum of no values is 0, and its sum of floats takes no null.
                String sum = Java.cast(of, call("sum(" + member(Exprs.orZero(input)) + ")"));
                String count = call("sum(" + member(Exprs.presence(input)) + ")");
                yield Java.cast(of, "(((Long) " + count + ") == 0 ? null : "
                        + (of == Type.FLOAT ? "Functions.finite(" + sum + ")" : sum) + ")");
            }
            default -> {
                Declined.when(of == Type.TEXT, "Drools' min and max order texts as Java does, and not by their bytes");
                yield Java.cast(of, call(aggregate.function() + "(" + member(input) + ")"));
            }
        };
    }

    private String edge(String function, String value) {
        String edge = "Edge.of(" + type.time("$e") + ", " + type.trigger("$e") + ", " + value + ")";
        return call(function + "(" + member("Edge", edge) + ")");
    }

    private String member(Expr value) {
        return member(Java.typeName(value.type()), type.scope("$e").value(value));
    }

    private String member(String typeName, String value) {
        return "$" + members.computeIfAbsent(List.of(typeName, value), missing -> "v" + members.size());
    }

    private String call(String call) {
        return totals.computeIfAbsent(call, missing -> "$t" + totals.size());
    }
}
