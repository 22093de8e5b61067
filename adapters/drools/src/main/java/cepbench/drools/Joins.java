package cepbench.drools;

import cepbench.kit.Body;
import cepbench.kit.Equalities;
import cepbench.kit.Expr;
import cepbench.kit.Exprs;
import cepbench.kit.JavaCalls;
import cepbench.kit.Results;
import cepbench.kit.Source;
import java.util.ArrayList;
import java.util.List;

/** A join keeps each side's recent events as facts, and one rule pairs them. Queries share sides that are alike. */
final class Joins {
    private final Translation out;
    private final Body.Join join;
    private final FactType left;
    private final FactType right;
    private final boolean isSelfJoin;
    private final long amount;

    Joins(Translation out, Body.Join join) {
        this.out = out;
        this.join = join;
        left = out.stream(join.left());
        right = out.stream(join.right());
        isSelfJoin = join.left().equals(join.right());
        amount = join.within().amount();
    }

    /** Reads the two events that these Java expressions give. All of a side that is null here is null. */
    static Java pair(Translation out, Body.Join join, String left, String right) {
        return leaf -> {
            Expr.Bound bound = (Expr.Bound) leaf;
            String event = bound.slot() == 0 ? left : right;
            FactType type = out.stream(bound.slot() == 0 ? join.left() : join.right());
            return event == null ? JavaCalls.nullOf(leaf.type()) + "()" : type.read(event, bound.attribute());
        };
    }

    void translate() {
        Equalities on = Equalities.of(join.on());
        boolean isLeftOuter = join.outer() == Body.Outer.LEFT || join.outer() == Body.Outer.FULL;
        boolean isRightOuter = join.outer() == Body.Outer.RIGHT || join.outer() == Body.Outer.FULL;
        String leftSide = isLeftOuter ? outerSide(join.left(), on.left(), true) : side(join.left(), on.left());
        String rightSide = isRightOuter ? outerSide(join.right(), on.right(), false) : side(join.right(), on.right());

        Java pair = pair(out, join, "$l", "$r");
        List<String> conditions = new ArrayList<>();
        if (isSelfJoin) {
            conditions.add("$l != $r");
        }
        if (!join.within().isEvents()) {
            conditions.add("Math.abs(" + left.time("$l") + " - " + right.time("$r") + ") < " + amount + "L");
        }
        on.rest().forEach(part -> conditions.add(pair.holds(part)));
        List<String> when = new ArrayList<>(List.of("$left : " + leftSide + "(key != null, $key : key, $l : e)",
                "$right : " + rightSide + "(key == $key, $r : e)"));
        if (!conditions.isEmpty()) {
            when.add("eval(" + String.join(" && ", conditions) + ")");
        }

        List<String> then = new ArrayList<>();
        if (isLeftOuter) {
            then.add("$left.setPaired(true);");
        }
        if (isRightOuter) {
            then.add("$right.setPaired(true);");
        }
        then.add("boolean isLeftLater = %1$s > %2$s || (%1$s == %2$s && %3$s > %4$s);"
                .formatted(left.time("$l"), right.time("$r"), left.trigger("$l"), right.trigger("$r")));
        then.add(out.resultIf(join.filter(), pair, join.items(), ifLeftLater(left.time("$l"), right.time("$r")),
                ifLeftLater(left.trigger("$l"), right.trigger("$r")),
                ifLeftLater(right.target("$r"), left.target("$l"))));
        out.rule("pair", 0, when, then.toArray(String[]::new));
    }

    private String side(Source source, Equalities.Side side) {
        FactType type = out.stream(source);
        String event = out.event(source, null);
        String key = key(type, side);
        // In a join with itself, an event has taken a place by the time that it pairs.
        long places = isSelfJoin ? amount + 1 : amount;
        String name = out.sharedName("Side", List.of(event, key, join.within(), isSelfJoin));
        if (!join.within().isEvents()) {
            out.declare(name + Translation.expiring(amount), List.of(Translation.KEY, "e : " + type.name()));
            out.sharedRule("fill " + name, 1, List.of(event), "insert(new " + name + "(" + key + ", $e));");
            return name;
        }
        // Under `window:length`, an event would stay in the session after it has left the window.
        String counter = name + "Counter";
        out.declare(name, List.of(Translation.KEY, "e : " + type.name(), "place : long", "displaces : long"));
        out.declare(counter, List.of("count : long"));
        out.sharedRule("start " + name, 3, List.of(), "insert(new " + counter + "(0L));");
        out.sharedRule("fill " + name, 2, List.of("$c : " + counter + "()", event), "$c.setCount($c.getCount() + 1);",
                "insert(new " + name + "(" + key + ", $e, $c.getCount(), $c.getCount() - " + places + "L));");
        out.sharedRule("slide " + name, 1,
                List.of(name + "($place : displaces)", "$old : " + name + "(place == $place)"),
                "delete($old);");
        return name;
    }

    /** A timer ends each event's wait for a partner. */
    private String outerSide(Source source, Equalities.Side side, boolean isLeft) {
        FactType type = out.stream(source);
        String name = out.newName("OuterSide");
        out.declare(name, List.of(Translation.KEY, "e : " + type.name(), "delay : long", "paired : boolean"));
        out.rule("fill " + name, 1, List.of(out.event(source, null)),
                "insert(new " + name + "(" + key(type, side) + ", $e, " + amount + "L, false));");
        String result = out.resultIf(join.filter(), pair(out, join, isLeft ? "$e" : null, isLeft ? null : "$e"),
                join.items(), type.time("$e") + " + " + (amount - 1) + "L",
                        Results.NO_TRIGGER + "L", type.target("$e"));
        out.timerRule("give up", List.of("$side : " + name + "($e : e, $delay : delay)"),
                "if (!$side.isPaired()) {", result, "}", "delete($side);");
        return name;
    }

    /** It is null for an event that cannot pair. */
    private static String key(FactType type, Equalities.Side side) {
        Java event = type.scope("$e");
        return event.holds(Exprs.allOf(side.conditions())) + " ? " + event.key(side.keys()) + " : null";
    }

    private static String ifLeftLater(String then, String otherwise) {
        return "(isLeftLater ? " + then + " : " + otherwise + ")";
    }
}
