package cepbench.esper;

import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.JavaCalls;
import cepbench.kit.Texts;
import cepbench.kit.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The language's operators and functions in EPL, which calls static Java methods for most functions. */
final class Operators {
    private static final Map<String, String> INFIX = Map.ofEntries(
            Map.entry("Add", "+"), Map.entry("Subtract", "-"), Map.entry("Multiply", "*"), Map.entry("Divide", "/"),
            Map.entry("Remainder", "%"), Map.entry("Concat", "||"), Map.entry("And", "and"), Map.entry("Or", "or"),
            Map.entry("Equal", "="), Map.entry("NotEqual", "!="), Map.entry("Less", "<"),
            Map.entry("LessOrEqual", "<="), Map.entry("Greater", ">"), Map.entry("GreaterOrEqual", ">="));

    private Operators() { }

    static String literal(Expr.Literal literal) {
        if (literal.value() == null) {
            return Epl.nullOf(literal.type());
        }
        return switch (literal.type()) {
            case INT -> Epl.number((Long) literal.value());
            case TEXT -> Epl.text((String) literal.value());
            case FLOAT, BOOLEAN -> literal.value().toString();
        };
    }

    /** Java's {@code equals} tells -0.0 from 0.0, and adding 0.0 makes them one. */
    static String asKey(String value, Type type) {
        return type == Type.FLOAT ? "(" + value + " + 0.0)" : value;
    }

    /** The condition that two keys are one, which two nulls are. */
    static String sameKey(String left, String right, Type type) {
        return "(" + asKey(left, type) + " is " + asKey(right, type) + ")";
    }

    static String operator(Expr.Operator operator, List<String> operands) {
        String first = operands.get(0);
        Type type = operator.operands().get(0).type();
        return switch (operator.name()) {
            case "Negate" -> "(" + (type == Type.INT ? "-1L" : "-1.0") + " * " + first + ")";
            case "Not" -> "(not " + first + ")";
            case "IsNull" -> "(" + first + " is null)";
            case "ToFloat" -> "cast(" + first + ", double)";
            case "Abs", "Length", "AsciiLower", "AsciiUpper" -> applied(JavaCalls.method(operator), operands);
            case "Coalesce" -> operands.size() == 1 ? first : applied("coalesce", operands);
            case "CaseWhen" -> caseWhen(operands);
            case "InList" -> inList(operands.stream().map(operand -> asKey(operand, type)).toList());
            case "Like" -> like(first, operator.operands().get(1));
            case "Divide", "Remainder" ->
                type == Type.FLOAT ? finite(operator, operands) : division(operator, operands);
            case "Equal", "NotEqual" -> infix(operator, equatable(operator, operands));
            case "Less", "LessOrEqual", "Greater", "GreaterOrEqual" -> ordering(operator, operands);
            case "Add", "Subtract", "Multiply" ->
                type == Type.FLOAT ? finite(operator, operands) : infix(operator, operands);
            default -> infix(operator, operands);
        };
    }

    static String call(Expr.Call call, List<String> operands) {
        String function = call.function();
        if (function.equals("least") || function.equals("greatest")) {
            Declined.when(call.type() == Type.TEXT || call.type() == Type.BOOLEAN, "EPL's min and max take numbers");
            return operands.size() == 1 ? operands.get(0) : applied(function.equals("least") ? "min" : "max", operands);
        }
        return applied(JavaCalls.method(call), operands);
    }

    static String applied(String function, List<String> operands) {
        return function + "(" + String.join(", ", operands) + ")";
    }

    private static String infix(Expr.Operator operator, List<String> operands) {
        return "(" + String.join(" " + INFIX.get(operator.name()) + " ", operands) + ")";
    }

    /** A literal other than zero needs no care for -0.0, and Esper can then index the comparison. */
    private static List<String> equatable(Expr.Operator operator, List<String> operands) {
        if (operator.operands().stream().anyMatch(Operators::isNonZeroLiteral)) {
            return operands;
        }
        return operands.stream().map(operand -> asKey(operand, operator.operands().get(0).type())).toList();
    }

    /** Esper has no order of bools, and Java's order of texts is not that of their UTF-8. */
    private static String ordering(Expr.Operator operator, List<String> operands) {
        return infix(operator, switch (operator.operands().get(0).type()) {
            case INT, FLOAT -> operands;
            case BOOLEAN -> operands.stream().map(operand -> "Functions.toInt(" + operand + ")").toList();
            case TEXT -> List.of(applied("Texts.compare", operands), "0");
        });
    }

    private static boolean isNonZeroLiteral(Expr expr) {
        return expr instanceof Expr.Literal literal && literal.value() instanceof Number number
                && number.doubleValue() != 0;
    }

    /** A float that is not finite is null in the language, and goes on as it is in Esper. */
    private static String finite(Expr.Operator operator, List<String> operands) {
        return "Functions.finite" + infix(operator, operands);
    }

    /** Esper throws when it divides an int by zero. */
    private static String division(Expr.Operator operator, List<String> operands) {
        String quotient = infix(operator, operands);
        boolean isSafe = isNonZeroLiteral(operator.operands().get(1));
        return isSafe ? quotient : "(case when " + operands.get(1) + " != 0L then " + quotient + " end)";
    }

    private static String inList(List<String> operands) {
        return "(" + operands.get(0) + applied(" in ", operands.subList(1, operands.size())) + ")";
    }

    private static String caseWhen(List<String> operands) {
        List<String> arms = new ArrayList<>();
        for (int at = 0; at + 1 < operands.size(); at += 2) {
            arms.add("when " + operands.get(at) + " then " + operands.get(at + 1));
        }
        return "(case " + String.join(" ", arms) + " else " + operands.get(operands.size() - 1) + " end)";
    }

    /** Esper's {@code like} escapes with a backslash, and its {@code _} is half of some characters. */
    private static String like(String text, Expr pattern) {
        if (!(pattern instanceof Expr.Literal literal && literal.value() instanceof String wanted)) {
            throw new Declined("Esper's `like` differs from LIKE for patterns that are not literals");
        }
        if (wanted.isEmpty() || wanted.contains("_") || wanted.contains("\\")) {
            return "(" + text + " regexp " + Epl.text(Texts.likeAsRegexp(wanted)) + ")";
        }
        return "(" + text + " like " + Epl.text(wanted) + ")";
    }
}
