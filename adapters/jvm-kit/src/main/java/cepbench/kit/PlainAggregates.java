package cepbench.kit;

import java.util.List;

/**
 * States a window's aggregates through the few that most engines have, none with a {@code FILTER}:
 * {@code count} of events; {@code sum}, {@code min}, {@code max}, {@code first} and {@code last}, which
 * skip nulls; and {@code count_distinct}, for which null is one more value.
 */
public final class PlainAggregates {
    private static final long HALF = 1L << 32;

    private PlainAggregates() { }

    /** Throws {@link Declined} for an aggregate that those cannot state. */
    public static Expr of(Expr.Aggregate aggregate) {
        Expr input = Exprs.input(aggregate);
        return switch (aggregate.function()) {
            case "count" -> count(input);
            case "sum", "min", "max", "first", "last" -> plain(aggregate.function(), input);
            case "avg" -> Exprs.operator(Type.FLOAT, "Divide", floatSum(input), Exprs.asFloat(count(input)));
            case "count_distinct" -> {
                Expr hasNull = Exprs.operator(Type.BOOLEAN, "Less", count(input), count(Exprs.number(1)));
                Expr nulls = Exprs.operator(Type.INT, "CaseWhen", hasNull, Exprs.number(1), Exprs.number(0));
                Expr value = input.type() == Type.FLOAT
                        ? Exprs.operator(Type.FLOAT, "Add", input, new Expr.Literal(Type.FLOAT, 0.0)) : input;
                Expr values = new Expr.Aggregate(Type.INT, "count_distinct", List.of(value), null, null);
                yield Exprs.operator(Type.INT, "Subtract", values, nulls);
            }
            default -> throw new Declined("the engine has no aggregate for " + aggregate.function());
        };
    }

    public static Expr.Aggregate plain(String function, Expr input) {
        return new Expr.Aggregate(input.type(), function, List.of(input), null, null);
    }

    /** The number of values that are not null. */
    public static Expr count(Expr input) {
        if (input instanceof Expr.Literal literal && literal.value() != null) {
            return new Expr.Aggregate(Type.INT, "count", List.of(), null, null);
        }
        return plain("sum", Exprs.presence(input));
    }

    /** A sum of ints that adds their high and low halves apart, so that each total fits a float. */
    public static Expr sumInHalves(Expr ints) {
        Expr high = Exprs.operator(Type.INT, "Multiply", half(ints, "Divide"), Exprs.number(HALF));
        return Exprs.operator(Type.INT, "Add", high, half(ints, "Remainder"));
    }

    /** It neither wraps nor rounds ints before their total. */
    private static Expr floatSum(Expr input) {
        if (input.type() == Type.FLOAT) {
            return plain("sum", input);
        }
        Expr high = Exprs.operator(Type.FLOAT, "Multiply", Exprs.asFloat(half(input, "Divide")),
                new Expr.Literal(Type.FLOAT, (double) HALF));
        return Exprs.operator(Type.FLOAT, "Add", high, Exprs.asFloat(half(input, "Remainder")));
    }

    private static Expr half(Expr ints, String operator) {
        return plain("sum", Exprs.operator(Type.INT, operator, ints, Exprs.number(HALF)));
    }
}
