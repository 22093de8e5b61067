package cepbench.esper;

import cepbench.kit.Declined;
import cepbench.kit.Expr;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Writes expressions as EPL. Each place in a statement says what the leaves that read events become there. */
@FunctionalInterface
interface Scope {
    /** Throws {@link Declined} for a leaf that cannot be read here. */
    String leaf(Expr leaf);

    /** Reads only the event in hand. */
    static Scope of(EventStream stream) {
        return leaf -> {
            if (leaf instanceof Expr.Current current) {
                return stream.property(current.attribute());
            }
            throw cannotRead(leaf);
        };
    }

    static Declined cannotRead(Expr leaf) {
        String name = leaf instanceof Expr.Special special ? special.name() : leaf.getClass().getSimpleName();
        String what = name.replaceAll("(?<=.)(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
        return new Declined("the adapter has no EPL for `" + what + "` in this kind of query");
    }

    /** Null for an absent expression. */
    default String write(Expr expr) {
        if (expr == null) {
            return null;
        }
        if (expr instanceof Expr.Literal literal) {
            return Operators.literal(literal);
        }
        if (expr instanceof Expr.Operator operator) {
            return Operators.operator(operator, writeAll(operator.operands()));
        }
        if (expr instanceof Expr.Call call) {
            return Operators.call(call, writeAll(call.operands()));
        }
        return leaf(expr);
    }

    default List<String> writeAll(List<Expr> exprs) {
        return exprs.stream().map(this::write).toList();
    }

    /** A stream's filter or a join's condition, or null. Esper indexes no condition inside a {@code coalesce}. */
    default String writeFilter(Expr condition) {
        return Epl.allOf(Expr.conjuncts(condition).stream()
                .map(part -> isSafeToIndex(part) ? write(part) : "coalesce(" + write(part) + ", false)").toList());
    }

    /**
     * Esper's index of ranges throws where an earlier event's value is null, and compares with its
     * bounds as doubles, which hold only 53 bits of an int.
     */
    private static boolean isSafeToIndex(Expr condition) {
        boolean readsEarlier = condition.contains(
                part -> part instanceof Expr.Bound || part instanceof Expr.Previous || part instanceof Expr.Aggregate);
        boolean hasLargeInt = condition.contains(part -> part instanceof Expr.Literal literal
                && literal.value() instanceof Long number && Math.abs((double) number) >= 0x1p53);
        return condition.is("Equal") || !(readsEarlier || hasLargeInt);
    }

    /** A list of keys, in which equal values are one. */
    default String writeKeys(List<Expr> keys) {
        return keys.stream().map(key -> Operators.asKey(write(key), key.type())).collect(Collectors.joining(", "));
    }
}
