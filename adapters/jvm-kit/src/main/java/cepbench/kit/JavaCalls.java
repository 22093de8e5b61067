package cepbench.kit;

import java.util.List;
import java.util.Map;

/** Names the static method that computes an operator or a function, as in {@code Functions.sqrt}. */
public final class JavaCalls {
    /** The classes whose methods these are. */
    public static final List<Class<?>> CLASSES = List.of(Functions.class, Operations.class, Texts.class);

    private static final Map<String, String> FUNCTIONS = Map.ofEntries(
            Map.entry("to_int", "Functions.toInt"), Map.entry("to_float", "Functions.toFloat"),
            Map.entry("to_string", "Functions.toText"), Map.entry("to_bool", "Functions.toBool"),
            Map.entry("floor", "Functions.floor"), Map.entry("ceil", "Functions.ceil"),
            Map.entry("sqrt", "Functions.sqrt"), Map.entry("exp", "Functions.exp"), Map.entry("ln", "Functions.ln"),
            Map.entry("sin", "Functions.sin"), Map.entry("cos", "Functions.cos"), Map.entry("asin", "Functions.asin"),
            Map.entry("radians", "Functions.radians"), Map.entry("pow", "Functions.pow"),
            Map.entry("atan2", "Functions.atan2"), Map.entry("year", "Functions.yearOf"),
            Map.entry("month", "Functions.monthOf"), Map.entry("day", "Functions.dayOf"),
            Map.entry("hour", "Functions.hourOf"), Map.entry("minute", "Functions.minuteOf"),
            Map.entry("day_of_week", "Functions.weekdayOf"), Map.entry("substr", "Texts.substr"),
            Map.entry("strpos", "Texts.strpos"), Map.entry("split_part", "Texts.splitPart"),
            Map.entry("regexp_like", "Texts.regexpLike"), Map.entry("regexp_extract", "Texts.regexpExtract"),
            Map.entry("cidr_match", "Texts.cidrMatch"), Map.entry("least", "Operations.least"),
            Map.entry("greatest", "Operations.greatest"));

    private JavaCalls() { }

    /** Throws {@link Declined} for a function that has no method. */
    public static String method(Expr.Call call) {
        if (call.function().equals("round")) {
            return "Functions.round" + suffix(call.type());
        }
        Declined.when(!FUNCTIONS.containsKey(call.function()), "the adapter has no function for " + call.function());
        return FUNCTIONS.get(call.function());
    }

    public static String method(Expr.Operator operator) {
        String name = Character.toLowerCase(operator.name().charAt(0)) + operator.name().substring(1);
        return switch (operator.name()) {
            case "Add", "Subtract", "Multiply", "Divide", "Remainder", "Negate" ->
                "Operations." + name + suffix(operator.type());
            case "Abs" -> "Functions.abs" + suffix(operator.type());
            case "Length" -> "Texts.length";
            case "AsciiLower" -> "Texts.lower";
            case "AsciiUpper" -> "Texts.upper";
            default -> "Operations." + name;
        };
    }

    /** The method that gives a null of this type. */
    public static String nullOf(Type type) {
        return "Operations.null" + suffix(type);
    }

    public static Class<?> javaClass(Type type) {
        return switch (type) {
            case INT -> Long.class;
            case FLOAT -> Double.class;
            case TEXT -> String.class;
            case BOOLEAN -> Boolean.class;
        };
    }

    private static String suffix(Type type) {
        return switch (type) {
            case INT -> "Int";
            case FLOAT -> "Float";
            case TEXT -> "Text";
            case BOOLEAN -> "Boolean";
        };
    }
}
