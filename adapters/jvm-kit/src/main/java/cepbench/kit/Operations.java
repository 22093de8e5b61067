package cepbench.kit;

/**
 * The query language's operators, for an engine that calls Java where its own treat null or an overflow
 * otherwise. The operands of a comparison have one type.
 */
public final class Operations {
    private Operations() { }

    public static Long nullInt() {
        return null;
    }

    public static Double nullFloat() {
        return null;
    }

    public static String nullText() {
        return null;
    }

    public static Boolean nullBoolean() {
        return null;
    }

    public static Long addInt(Long a, Long b) {
        return a == null || b == null ? null : a + b;
    }

    public static Long subtractInt(Long a, Long b) {
        return a == null || b == null ? null : a - b;
    }

    public static Long multiplyInt(Long a, Long b) {
        return a == null || b == null ? null : a * b;
    }

    public static Long divideInt(Long a, Long b) {
        return a == null || b == null || b == 0 ? null : a / b;
    }

    public static Long remainderInt(Long a, Long b) {
        return a == null || b == null || b == 0 ? null : a % b;
    }

    public static Long negateInt(Long x) {
        return x == null ? null : -x;
    }

    public static Double addFloat(Double a, Double b) {
        return a == null || b == null ? null : Functions.finite(a + b);
    }

    public static Double subtractFloat(Double a, Double b) {
        return a == null || b == null ? null : Functions.finite(a - b);
    }

    public static Double multiplyFloat(Double a, Double b) {
        return a == null || b == null ? null : Functions.finite(a * b);
    }

    public static Double divideFloat(Double a, Double b) {
        return a == null || b == null ? null : Functions.finite(a / b);
    }

    public static Double remainderFloat(Double a, Double b) {
        return a == null || b == null ? null : Functions.finite(a % b);
    }

    public static Double negateFloat(Double x) {
        return x == null ? null : -x;
    }

    public static Double toFloat(Long x) {
        return x == null ? null : (double) x;
    }

    public static String concat(String a, String b) {
        return a == null || b == null ? null : a + b;
    }

    public static boolean isTrue(Boolean x) {
        return x != null && x;
    }

    public static Boolean isNull(Object x) {
        return x == null;
    }

    public static Boolean not(Boolean x) {
        return x == null ? null : !x;
    }

    public static Boolean and(Boolean a, Boolean b) {
        return not(or(not(a), not(b)));
    }

    public static Boolean or(Boolean a, Boolean b) {
        if (isTrue(a) || isTrue(b)) {
            return true;
        }
        return a == null || b == null ? null : false;
    }

    public static Boolean equal(Object a, Object b) {
        return a == null || b == null ? null : asKey(a).equals(asKey(b));
    }

    public static Boolean notEqual(Object a, Object b) {
        return not(equal(a, b));
    }

    public static Boolean less(Object a, Object b) {
        return a == null || b == null ? null : compare(a, b) < 0;
    }

    public static Boolean lessOrEqual(Object a, Object b) {
        return not(less(b, a));
    }

    public static Boolean greater(Object a, Object b) {
        return less(b, a);
    }

    public static Boolean greaterOrEqual(Object a, Object b) {
        return not(less(a, b));
    }

    /** Takes the needle, and then the items. */
    public static Boolean inList(Object... operands) {
        Boolean isFound = false;
        for (int place = 1; place < operands.length; place++) {
            isFound = or(isFound, equal(operands[0], operands[place]));
        }
        return isFound;
    }

    public static Boolean like(String text, String pattern) {
        if (text == null || pattern == null) {
            return null;
        }
        int at = 0;
        int wanted = 0;
        // After a mismatch, the latest `%` takes one more character.
        int afterPercent = -1;
        int retryAt = 0;
        while (at < text.length()) {
            int found = text.codePointAt(at);
            int sign = wanted < pattern.length() ? pattern.codePointAt(wanted) : -1;
            if (sign == '%') {
                wanted++;
                afterPercent = wanted;
                retryAt = at;
            } else if (sign == '_' || sign == found) {
                wanted += Character.charCount(sign);
                at += Character.charCount(found);
            } else if (afterPercent >= 0) {
                retryAt = text.offsetByCodePoints(retryAt, 1);
                at = retryAt;
                wanted = afterPercent;
            } else {
                return false;
            }
        }
        return pattern.substring(wanted).replace("%", "").isEmpty();
    }

    public static Object coalesce(Object... values) {
        for (Object value : values) {
            if (value != null) {
                return value;
            }
        }
        return null;
    }

    /** Takes each condition and its outcome, and then the outcome for none. */
    public static Object caseWhen(Object... arms) {
        for (int at = 0; at + 1 < arms.length; at += 2) {
            if (isTrue((Boolean) arms[at])) {
                return arms[at + 1];
            }
        }
        return arms[arms.length - 1];
    }

    public static Object least(Object... values) {
        return extreme(values, 1);
    }

    public static Object greatest(Object... values) {
        return extreme(values, -1);
    }

    /** Java's {@code equals} tells -0.0 from 0.0, and adding 0.0 makes them one. */
    public static Object asKey(Object value) {
        return value instanceof Double number ? (Object) (number + 0.0) : value;
    }

    /** A text that two lists of values share just if they are one key. Null is a key too. */
    public static String keyText(Object... values) {
        StringBuilder key = new StringBuilder();
        for (Object value : values) {
            if (value instanceof String text) {
                key.append(text.length()).append(':');
            }
            key.append(asKey(value)).append(',');
        }
        return key.toString();
    }

    private static Object extreme(Object[] values, int direction) {
        Object best = values[0];
        for (Object value : values) {
            if (value == null) {
                return null;
            }
            if (direction * compare(value, best) < 0) {
                best = value;
            }
        }
        return best;
    }

    private static int compare(Object a, Object b) {
        if (a instanceof Long number) {
            return Long.compare(number, (Long) b);
        }
        if (a instanceof Double number) {
            return Double.compare(number + 0.0, (Double) b + 0.0);
        }
        if (a instanceof String text) {
            return Texts.compare(text, (String) b);
        }
        return Boolean.compare((Boolean) a, (Boolean) b);
    }
}
