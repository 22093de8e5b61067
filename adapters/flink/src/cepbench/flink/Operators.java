package cepbench.flink;

import java.io.Serializable;
import java.util.Arrays;

/** The operators of docs/queries.md. DataStream has no expressions: its functions are the user's Java. */
final class Operators {
    private interface OfOne extends Serializable {
        Object apply(Object operand);
    }

    private interface OfTwo extends Serializable {
        Object apply(Object left, Object right);
    }

    private Operators() { }

    static Expression unary(String operator, Expression operand) throws Declined {
        if (operator.equals("IsNull")) {
            return scope -> operand.value(scope) == null;
        }
        OfOne function = switch (operator) {
            case "Not" -> a -> !(Boolean) a;
            case "Negate" -> a -> a instanceof Long x ? (Object) (-x) : (Object) (-(Double) a);
            case "Abs" -> a -> a instanceof Long x ? (Object) Math.abs(x) : (Object) Math.abs((Double) a);
            case "ToFloat" -> a -> ((Long) a).doubleValue();
            case "Length" -> a -> ((String) a).codePoints().count();
            case "AsciiLower" -> a -> moveLetters((String) a, 'A', 'a');
            case "AsciiUpper" -> a -> moveLetters((String) a, 'a', 'A');
            default -> throw new Declined("the adapter does not know the operator " + operator);
        };
        return scope -> {
            Object value = operand.value(scope);
            return value == null ? null : function.apply(value);
        };
    }

    static Expression binary(String operator, Expression left, Expression right) throws Declined {
        if (operator.equals("And") || operator.equals("Or")) {
            Boolean decisive = operator.equals("Or");
            return scope -> {
                Object a = left.value(scope);
                if (decisive.equals(a)) {
                    return a;
                }
                Object b = right.value(scope);
                return b == null || decisive.equals(b) ? b : a;
            };
        }
        OfTwo function = ofValues(operator);
        return scope -> {
            Object a = left.value(scope);
            Object b = right.value(scope);
            return a == null || b == null ? null : function.apply(a, b);
        };
    }

    static Expression inList(Expression needle, Expression[] items) {
        return scope -> {
            Object wanted = needle.value(scope);
            Boolean isFound = false;
            for (Expression item : items) {
                Object value = item.value(scope);
                if (wanted == null || value == null) {
                    isFound = null;
                } else if (areEqual(wanted, value)) {
                    return true;
                }
            }
            return isFound;
        };
    }

    static Expression caseWhen(Expression[] conditions, Expression[] outcomes, Expression otherwise) {
        return scope -> {
            for (int arm = 0; arm < conditions.length; arm++) {
                if (conditions[arm].holds(scope)) {
                    return outcomes[arm].value(scope);
                }
            }
            return otherwise.value(scope);
        };
    }

    static Expression coalesce(Expression[] options) {
        return scope -> {
            for (Expression option : options) {
                Object value = option.value(scope);
                if (value != null) {
                    return value;
                }
            }
            return null;
        };
    }

    static Double finite(double number) {
        return Double.isFinite(number) ? number : null;
    }

    /** Makes Java's `equals` and `hashCode` take -0.0 for 0.0. */
    static Object canonical(Object value) {
        return value instanceof Double number ? (Object) (number + 0.0) : value;
    }

    /** Orders two values of one type, neither null. */
    static int compare(Object a, Object b) {
        if (a instanceof Long number) {
            return number.compareTo((Long) b);
        }
        if (a instanceof Double number) {
            return Double.compare(number + 0.0, (Double) b + 0.0);
        }
        return a instanceof String text ? compareAsUtf8(text, (String) b) : ((Boolean) a).compareTo((Boolean) b);
    }

    private static OfTwo ofValues(String operator) throws Declined {
        return switch (operator) {
            case "Equal" -> Operators::areEqual;
            case "NotEqual" -> (a, b) -> !areEqual(a, b);
            case "Less" -> (a, b) -> compare(a, b) < 0;
            case "LessOrEqual" -> (a, b) -> compare(a, b) <= 0;
            case "Greater" -> (a, b) -> compare(a, b) > 0;
            case "GreaterOrEqual" -> (a, b) -> compare(a, b) >= 0;
            case "Add" -> (a, b) -> a instanceof Long x ? (Object) (x + (Long) b) : finite((Double) a + (Double) b);
            case "Subtract" ->
                (a, b) -> a instanceof Long x ? (Object) (x - (Long) b) : finite((Double) a - (Double) b);
            case "Multiply" ->
                (a, b) -> a instanceof Long x ? (Object) (x * (Long) b) : finite((Double) a * (Double) b);
            case "Divide" -> (a, b) ->
                b instanceof Long y ? (y == 0 ? null : (Object) ((Long) a / y)) : finite((Double) a / (Double) b);
            case "Remainder" -> (a, b) ->
                b instanceof Long y ? (y == 0 ? null : (Object) ((Long) a % y)) : finite((Double) a % (Double) b);
            case "Concat" -> (a, b) -> (String) a + b;
            case "Like" -> (a, b) -> isLike((String) a, (String) b);
            default -> throw new Declined("the adapter does not know the operator " + operator);
        };
    }

    private static boolean areEqual(Object a, Object b) {
        return a instanceof Double number ? number.doubleValue() == (Double) b : a.equals(b);
    }

    /** UTF-8 sorts by code point, and Java's own order does not beyond U+FFFF. */
    private static int compareAsUtf8(String a, String b) {
        for (int at = 0; at < Math.min(a.length(), b.length()); at++) {
            if (a.charAt(at) != b.charAt(at)) {
                return Integer.compare(a.codePointAt(at), b.codePointAt(at));
            }
        }
        return Integer.compare(a.length(), b.length());
    }

    private static String moveLetters(String text, char fromA, char toA) {
        char[] chars = text.toCharArray();
        for (int at = 0; at < chars.length; at++) {
            if (chars[at] >= fromA && chars[at] < fromA + 26) {
                chars[at] = (char) (chars[at] - fromA + toA);
            }
        }
        return new String(chars);
    }

    /** Backs up only to the last `%`, so that no pattern takes exponential time. */
    private static boolean isLike(String text, String pattern) {
        int[] given = text.codePoints().toArray();
        int[] wanted = pattern.codePoints().toArray();
        int next = 0;
        int afterWildcard = -1;
        int wildcardEnd = 0;
        int at = 0;
        while (at < given.length) {
            if (next < wanted.length && wanted[next] == '%') {
                afterWildcard = ++next;
                wildcardEnd = at;
            } else if (next < wanted.length && (wanted[next] == '_' || wanted[next] == given[at])) {
                next++;
                at++;
            } else if (afterWildcard >= 0) {
                next = afterWildcard;
                at = ++wildcardEnd;
            } else {
                return false;
            }
        }
        return Arrays.stream(wanted, next, wanted.length).allMatch(each -> each == '%');
    }
}
