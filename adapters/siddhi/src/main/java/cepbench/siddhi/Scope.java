package cepbench.siddhi;

import cepbench.kit.Expr;
import cepbench.kit.JavaCalls;
import cepbench.kit.Type;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Writes expressions. Each place in a query says what the leaves that read events become there. Siddhi's
 * conditions are never null, so they serve only where null and false come to the same. As a value, a bool is
 * an object.
 */
@FunctionalInterface
interface Scope {
    Map<String, String> ARITHMETIC =
            Map.of("Add", "+", "Subtract", "-", "Multiply", "*", "Divide", "/", "Remainder", "%");
    Map<String, String> ORDERINGS = Map.of("Less", "<", "LessOrEqual", "<=", "Greater", ">", "GreaterOrEqual", ">=");

    String leaf(Expr leaf);

    default String value(Expr expr) {
        if (expr instanceof Expr.Literal literal) {
            return literal(literal);
        }
        if (expr instanceof Expr.Call call) {
            return Syntax.java(JavaCalls.method(call), values(call.operands()));
        }
        if (!(expr instanceof Expr.Operator operator)) {
            return leaf(expr);
        }
        if (operator.is("CaseWhen")) {
            return caseWhen(operator.operands());
        }
        List<String> operands = values(operator.operands());
        if (operator.is("Coalesce")) {
            return operands.size() == 1 ? operands.get(0) : Syntax.applied("coalesce", operands);
        }
        // Siddhi's ints wrap, and give null for a division by zero. Its floats can become infinite.
        if (ARITHMETIC.containsKey(operator.name()) && operator.type() == Type.INT) {
            return infix(ARITHMETIC.get(operator.name()), operands);
        }
        return Syntax.java(JavaCalls.method(operator), operands);
    }

    default List<String> values(List<Expr> exprs) {
        return exprs.stream().map(this::value).toList();
    }

    /** What is true if the expression is, and otherwise false or null. */
    default String condition(Expr expr) {
        if (!(expr instanceof Expr.Operator operator)) {
            return isTrue(expr);
        }
        List<Expr> operands = operator.operands();
        Expr first = operands.get(0);
        if (operator.is("And") || operator.is("Or")) {
            return infix(operator.is("And") ? "and" : "or", operands.stream().map(this::condition).toList());
        }
        if (operator.is("Not") && first.is("IsNull")) {
            return "(not " + condition(first) + ")";
        }
        if (operator.is("IsNull") && isLeaf(first)) {
            return "(" + value(first) + " is null)";
        }
        if (first.type() == Type.BOOLEAN) {
            return isTrue(expr);
        }
        if (operator.is("Equal")) {
            return infix("==", values(operands));
        }
        // Siddhi's `!=` holds if an operand is null.
        if (operator.is("NotEqual") && isLeaf(first) && isPresent(operands.get(1))) {
            return "(" + infix("!=", values(operands)) + " and not (" + value(first) + " is null))";
        }
        if (ORDERINGS.containsKey(operator.name()) && first.type() != Type.TEXT) {
            return infix(ORDERINGS.get(operator.name()), values(operands));
        }
        return isTrue(expr);
    }

    /** The parts of a condition, of which an absent one has none. */
    default List<String> conditions(Expr expr) {
        return Expr.conjuncts(expr).stream().map(this::condition).toList();
    }

    private String isTrue(Expr expr) {
        return Syntax.java("Operations.isTrue", List.of(value(expr)));
    }

    private String caseWhen(List<Expr> arms) {
        if (arms.size() == 1) {
            return value(arms.get(0));
        }
        return Syntax.applied("ifThenElse",
                List.of(condition(arms.get(0)), value(arms.get(1)), caseWhen(arms.subList(2, arms.size()))));
    }

    private static boolean isLeaf(Expr expr) {
        return expr instanceof Expr.Current || expr instanceof Expr.Bound;
    }

    private static boolean isPresent(Expr expr) {
        return expr instanceof Expr.Literal literal && literal.value() != null;
    }

    private static String infix(String sign, List<String> operands) {
        return operands.stream().collect(Collectors.joining(" " + sign + " ", "(", ")"));
    }

    private static String literal(Expr.Literal literal) {
        if (literal.value() == null) {
            return Syntax.java(JavaCalls.nullOf(literal.type()), List.of());
        }
        return switch (literal.type()) {
            case INT -> Syntax.number((Long) literal.value());
            case TEXT -> Syntax.text((String) literal.value());
            case FLOAT -> "(" + literal.value() + ")";
            case BOOLEAN -> Syntax.java("Operations.coalesce", List.of(literal.value().toString()));
        };
    }
}
