package cepbench.drools;

import cepbench.kit.Expr;
import cepbench.kit.JavaCalls;
import cepbench.kit.Type;
import java.util.List;
import java.util.stream.Collectors;

/** Writes expressions as Java. Each place in a rule says what the leaves that read events become there. */
@FunctionalInterface
interface Java {
    /** The methods that give an object of their operands' type. */
    List<String> UNTYPED =
            List.of("Operations.coalesce", "Operations.caseWhen", "Operations.least", "Operations.greatest");

    String leaf(Expr leaf);

    default String value(Expr expr) {
        String method;
        if (expr instanceof Expr.Literal literal) {
            return literal(literal);
        } else if (expr instanceof Expr.Operator operator) {
            method = JavaCalls.method(operator);
        } else if (expr instanceof Expr.Call call) {
            method = JavaCalls.method(call);
        } else {
            return leaf(expr);
        }
        String call = method + "(" + String.join(", ", values(expr.operands())) + ")";
        return UNTYPED.contains(method) ? cast(expr.type(), call) : call;
    }

    default List<String> values(List<Expr> exprs) {
        return exprs.stream().map(this::value).toList();
    }

    /** A {@code boolean} that says whether the condition holds, as an absent one does. */
    default String holds(Expr condition) {
        if (condition == null) {
            return "true";
        }
        if (condition.is("And") || condition.is("Or")) {
            return condition.operands().stream().map(this::holds)
                    .collect(Collectors.joining(condition.is("And") ? " && " : " || ", "(", ")"));
        }
        return "Operations.isTrue(" + value(condition) + ")";
    }

    /** A list that equals another just if the values are one key. */
    default String key(List<Expr> keys) {
        return keyOf(keys.stream()
                .map(key -> key.type() == Type.FLOAT ? "Operations.asKey(" + value(key) + ")" : value(key)).toList());
    }

    static String keyOf(List<String> values) {
        return "java.util.Arrays.asList(new Object[] {" + String.join(", ", values) + "})";
    }

    static String typeName(Type type) {
        return JavaCalls.javaClass(type).getSimpleName();
    }

    static String cast(Type type, String value) {
        return "((" + typeName(type) + ") " + value + ")";
    }

    /** Drools searches a consequence's source for calls such as {@code insert(}, so no sign stays as it is. */
    static String text(String value) {
        StringBuilder literal = new StringBuilder("\"");
        for (char each : value.toCharArray()) {
            if (each < 128 && (Character.isLetterOrDigit(each) || each == ' ')) {
                literal.append(each);
            } else {
                literal.append((each < 256 ? "\\%03o" : "\\u%04x").formatted((int) each));
            }
        }
        return literal.append('"').toString();
    }

    private static String literal(Expr.Literal literal) {
        if (literal.value() == null) {
            return JavaCalls.nullOf(literal.type()) + "()";
        }
        return switch (literal.type()) {
            case INT -> literal.value() + "L";
            case TEXT -> text((String) literal.value());
            case FLOAT, BOOLEAN -> literal.value().toString();
        };
    }
}
