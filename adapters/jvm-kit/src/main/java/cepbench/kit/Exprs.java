package cepbench.kit;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** Builds expressions, for an adapter that states one part of the language through others. */
public final class Exprs {
    private Exprs() { }

    public static Expr number(long value) {
        return new Expr.Literal(Type.INT, value);
    }

    public static Expr nullOf(Type type) {
        return new Expr.Literal(type, null);
    }

    public static Expr operator(Type type, String name, Expr... operands) {
        return new Expr.Operator(type, name, List.of(operands));
    }

    public static Expr isNull(Expr value) {
        return operator(Type.BOOLEAN, "IsNull", value);
    }

    /** The value where the condition holds, and otherwise null. */
    public static Expr onlyIf(Expr condition, Expr value) {
        return operator(value.type(), "CaseWhen", condition, value, nullOf(value.type()));
    }

    /** 1 for a value, and 0 for null. */
    public static Expr presence(Expr value) {
        return operator(Type.INT, "CaseWhen", isNull(value), number(0), number(1));
    }

    public static Expr orZero(Expr number) {
        Expr zero = number.type() == Type.INT ? number(0) : new Expr.Literal(Type.FLOAT, 0.0);
        return operator(number.type(), "Coalesce", number, zero);
    }

    public static Expr asFloat(Expr number) {
        return number.type() == Type.FLOAT ? number : operator(Type.FLOAT, "ToFloat", number);
    }

    /** What an aggregate takes from an event: null where its {@code FILTER} fails, and 1 for {@code count(*)}. */
    public static Expr input(Expr.Aggregate aggregate) {
        Expr value = aggregate.arguments().isEmpty() ? number(1) : aggregate.arguments().get(0);
        return aggregate.filter() == null ? value : onlyIf(aggregate.filter(), value);
    }

    /** Replaces each part that is no literal, operator or call. An absent expression stays absent. */
    public static Expr withLeaves(Expr expr, UnaryOperator<Expr> replace) {
        if (expr == null || expr instanceof Expr.Literal) {
            return expr;
        }
        List<Expr> operands = expr.operands().stream().map(operand -> withLeaves(operand, replace)).toList();
        if (expr instanceof Expr.Operator operator) {
            return new Expr.Operator(expr.type(), operator.name(), operands);
        }
        if (expr instanceof Expr.Call call) {
            return new Expr.Call(expr.type(), call.function(), operands);
        }
        return replace.apply(expr);
    }

    /** The conditions that are not null, joined with AND; or null if there are none. */
    public static Expr allOf(List<Expr> conditions) {
        return conditions.stream().filter(Objects::nonNull)
                .reduce((all, next) -> operator(Type.BOOLEAN, "And", all, next)).orElse(null);
    }

    /** The condition that the event in hand is within the query's {@code start} and {@code stop}, or null. */
    public static Expr isSeenBy(Query query) {
        Expr time = new Expr.Current(Type.INT, Expr.TIME);
        return allOf(Arrays.asList(
                query.startNs() == null ? null : operator(Type.BOOLEAN, "LessOrEqual", number(query.startNs()), time),
                query.stopNs() == null ? null : operator(Type.BOOLEAN, "Less", time, number(query.stopNs()))));
    }

    /** Reads from the event in hand all that the expression reads from bound events. */
    public static Expr unbound(Expr expr) {
        return withLeaves(expr,
                leaf -> leaf instanceof Expr.Bound bound ? new Expr.Current(leaf.type(), bound.attribute()) : leaf);
    }
}
