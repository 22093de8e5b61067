package engine;

import cepbench.kit.Declined;
import cepbench.kit.Event;
import cepbench.kit.Expr;
import cepbench.kit.Functions;
import cepbench.kit.Texts;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntPredicate;
import java.util.function.LongBinaryOperator;
import java.util.function.UnaryOperator;

/** An expression as a function of an event. The host has checked the types of operands. */
@FunctionalInterface
interface Evaluator {
    Object value(Event event);

    default boolean holds(Event event) {
        return Boolean.TRUE.equals(value(event));
    }

    static Evaluator of(Expr expr) {
        if (expr instanceof Expr.Literal literal) {
            return event -> literal.value();
        }
        if (expr instanceof Expr.Current current) {
            return current.attribute() == Expr.TIME ? Event::timeNs : event -> event.row()[current.attribute()];
        }
        if (!(expr instanceof Expr.Operator operator)) {
            throw new Declined("it has none of the functions that are called by name");
        }
        List<Evaluator> operands = operator.operands().stream().map(Evaluator::of).toList();
        return switch (operator.name()) {
            case "IsNull" -> event -> operands.get(0).value(event) == null;
            case "And" -> logical(false, operands.get(0), operands.get(1));
            case "Or" -> logical(true, operands.get(0), operands.get(1));
            case "InList" -> event -> inList(operands, event);
            case "CaseWhen" -> event -> caseWhen(operands, event);
            case "Coalesce" -> event -> coalesce(operands, event);
            default -> operands.size() == 1
                    ? unlessNull(unary(operator.name()), operands.get(0))
                    : unlessNull(binary(operator.name()), operands.get(0), operands.get(1));
        };
    }

    private static UnaryOperator<Object> unary(String name) {
        return switch (name) {
            case "Not" -> x -> !(Boolean) x;
            case "Negate" -> x -> x instanceof Long number ? (Object) (-number) : (Object) (-(Double) x);
            case "Abs" -> x -> x instanceof Long number ? (Object) Math.abs(number) : (Object) Math.abs((Double) x);
            case "ToFloat" -> x -> ((Long) x).doubleValue();
            case "Length" -> x -> Texts.length((String) x);
            case "AsciiLower" -> x -> Texts.lower((String) x);
            default -> x -> Texts.upper((String) x);
        };
    }

    private static BinaryOperator<Object> binary(String name) {
        return switch (name) {
            case "Add" -> arithmetic(Long::sum, Double::sum);
            case "Subtract" -> arithmetic((x, y) -> x - y, (x, y) -> x - y);
            case "Multiply" -> arithmetic((x, y) -> x * y, (x, y) -> x * y);
            case "Divide" -> division(arithmetic((x, y) -> x / y, (x, y) -> x / y));
            case "Remainder" -> division(arithmetic((x, y) -> x % y, (x, y) -> x % y));
            case "Equal" -> comparison(order -> order == 0);
            case "NotEqual" -> comparison(order -> order != 0);
            case "Less" -> comparison(order -> order < 0);
            case "LessOrEqual" -> comparison(order -> order <= 0);
            case "Greater" -> comparison(order -> order > 0);
            case "GreaterOrEqual" -> comparison(order -> order >= 0);
            case "Concat" -> (x, y) -> (String) x + y;
            default -> (x, y) -> ((String) x).matches(Texts.likeAsRegexp((String) y));
        };
    }

    private static Evaluator unlessNull(UnaryOperator<Object> operator, Evaluator operand) {
        return event -> {
            Object x = operand.value(event);
            return x == null ? null : operator.apply(x);
        };
    }

    private static Evaluator unlessNull(BinaryOperator<Object> operator, Evaluator left, Evaluator right) {
        return event -> {
            Object x = left.value(event);
            Object y = right.value(event);
            return x == null || y == null ? null : operator.apply(x, y);
        };
    }

    private static BinaryOperator<Object> arithmetic(LongBinaryOperator ofInts, DoubleBinaryOperator ofFloats) {
        return (x, y) -> x instanceof Long number
                ? (Object) ofInts.applyAsLong(number, (Long) y)
                : Functions.finite(ofFloats.applyAsDouble((Double) x, (Double) y));
    }

    private static BinaryOperator<Object> division(BinaryOperator<Object> operator) {
        return (x, y) -> ((Number) y).doubleValue() == 0 ? null : operator.apply(x, y);
    }

    private static BinaryOperator<Object> comparison(IntPredicate test) {
        return (x, y) -> test.test(compare(x, y));
    }

    /** Adding 0.0 makes -0.0 into 0.0. */
    private static int compare(Object x, Object y) {
        if (x instanceof String text) {
            return Texts.compare(text, (String) y);
        }
        if (x instanceof Double number) {
            return Double.compare(number + 0.0, (Double) y + 0.0);
        }
        return x instanceof Long number ? number.compareTo((Long) y) : ((Boolean) x).compareTo((Boolean) y);
    }

    /** False decides an AND, and true an OR, even beside a null. */
    private static Evaluator logical(Boolean deciding, Evaluator left, Evaluator right) {
        return event -> {
            Object x = left.value(event);
            if (deciding.equals(x)) {
                return x;
            }
            Object y = right.value(event);
            return y == null || deciding.equals(y) ? y : x;
        };
    }

    private static Boolean inList(List<Evaluator> operands, Event event) {
        Object needle = operands.get(0).value(event);
        Boolean otherwise = false;
        for (Evaluator item : operands.subList(1, operands.size())) {
            Object value = item.value(event);
            if (needle == null || value == null) {
                otherwise = null;
            } else if (compare(needle, value) == 0) {
                return true;
            }
        }
        return otherwise;
    }

    private static Object caseWhen(List<Evaluator> operands, Event event) {
        for (int at = 0; at + 1 < operands.size(); at += 2) {
            if (operands.get(at).holds(event)) {
                return operands.get(at + 1).value(event);
            }
        }
        return operands.get(operands.size() - 1).value(event);
    }

    private static Object coalesce(List<Evaluator> operands, Event event) {
        for (Evaluator operand : operands) {
            Object value = operand.value(event);
            if (value != null) {
                return value;
            }
        }
        return null;
    }
}
