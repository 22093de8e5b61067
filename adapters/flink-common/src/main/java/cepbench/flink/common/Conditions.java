package cepbench.flink.common;

import cepbench.kit.Expr;
import cepbench.kit.Operations;
import java.util.List;
import java.util.Map;

/** Proves that no event can meet two conditions. Flink's matcher then has no choice to get wrong. */
public final class Conditions {
    private static final int BELOW = 1;
    private static final int EQUAL = 2;
    private static final int ABOVE = 4;
    private static final Map<String, Integer> ALLOWED = Map.of("Less", BELOW, "LessOrEqual", BELOW | EQUAL,
            "Equal", EQUAL, "NotEqual", BELOW | ABOVE, "GreaterOrEqual", EQUAL | ABOVE, "Greater", ABOVE);

    /** A comparison, with the orders of its operands in which it holds. */
    private record Comparison(Expr left, Expr right, int allowed) {
        Comparison mirrored() {
            return new Comparison(right, left, allowed & EQUAL | (allowed & BELOW) << 2 | (allowed & ABOVE) >> 2);
        }
    }

    private Conditions() { }

    /** Each list is joined by AND, and equal expressions in them must have equal values. False means unproven. */
    public static boolean exclude(List<Expr> some, List<Expr> others) {
        return some.stream().anyMatch(a -> others.stream().anyMatch(b -> exclude(a, b) || exclude(b, a)));
    }

    private static boolean exclude(Expr a, Expr b) {
        if (a.is("Not") && a.operands().get(0).equals(b)) {
            return true;
        }
        for (Comparison one : readings(a)) {
            for (Comparison other : readings(b)) {
                if (one.left().equals(other.left()) && exclude(one, other)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean exclude(Comparison one, Comparison other) {
        if (one.right().equals(other.right())) {
            return (one.allowed() & other.allowed()) == 0;
        }
        return one.right() instanceof Expr.Literal low && other.right() instanceof Expr.Literal high
                && Operations.isTrue(Operations.less(low.value(), high.value()))
                && (one.allowed() & ABOVE) == 0 && (other.allowed() & BELOW) == 0;
    }

    private static List<Comparison> readings(Expr condition) {
        if (!(condition instanceof Expr.Operator operator) || !ALLOWED.containsKey(operator.name())) {
            return List.of();
        }
        Comparison written =
                new Comparison(operator.operands().get(0), operator.operands().get(1), ALLOWED.get(operator.name()));
        return List.of(written, written.mirrored());
    }
}
