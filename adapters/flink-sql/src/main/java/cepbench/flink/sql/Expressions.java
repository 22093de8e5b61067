package cepbench.flink.sql;

import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Exprs;
import cepbench.kit.JavaCalls;
import cepbench.kit.Query;
import cepbench.kit.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Expressions as SQL. */
final class Expressions {
    /** Writes what is no literal, operator or call. */
    @FunctionalInterface
    interface Leaves {
        String sql(Expr leaf);
    }

    private static final Map<String, String> INFIX = Map.ofEntries(
            Map.entry("Add", "+"), Map.entry("Subtract", "-"), Map.entry("Multiply", "*"), Map.entry("Divide", "/"),
            Map.entry("Concat", "||"), Map.entry("And", "AND"), Map.entry("Or", "OR"), Map.entry("Equal", "="),
            Map.entry("NotEqual", "<>"), Map.entry("Less", "<"), Map.entry("LessOrEqual", "<="),
            Map.entry("Greater", ">"), Map.entry("GreaterOrEqual", ">="), Map.entry("Like", "LIKE"));
    private static final Set<String> FLOAT_FUNCTIONS =
            Set.of("floor", "ceil", "sqrt", "exp", "ln", "sin", "cos", "asin", "radians");
    /** Flink matches these without a regular expression. Its others treat backslashes and line ends otherwise. */
    private static final Pattern SIMPLE_LIKE = Pattern.compile("%?[A-Za-z0-9 ./:=-]+%?");

    private final UserFunctions functions;

    Expressions(UserFunctions functions) {
        this.functions = functions;
    }

    UserFunctions functions() {
        return functions;
    }

    String sql(Expr expr, Leaves leaves) {
        if (expr instanceof Expr.Literal literal) {
            return Sql.literal(literal);
        }
        if (expr instanceof Expr.Operator operator) {
            return operator(operator, leaves);
        }
        if (expr instanceof Expr.Call call) {
            List<String> arguments = all(call.operands(), leaves);
            return FLOAT_FUNCTIONS.contains(call.function())
                    ? functions.finite(Sql.call(call.function().toUpperCase(Locale.ROOT), arguments))
                    : functions.call(JavaCalls.method(call), call.type(), arguments);
        }
        return leaves.sql(expr);
    }

    List<String> all(List<Expr> exprs, Leaves leaves) {
        return exprs.stream().map(expr -> sql(expr, leaves)).toList();
    }

    /** An absent condition gives none. */
    List<String> conditions(Expr condition, Leaves leaves) {
        return condition == null ? List.of() : List.of(sql(condition, leaves));
    }

    /** The value in a form that Flink can hash and sort. */
    String key(Expr expr, Leaves leaves) {
        String value = sql(expr, leaves);
        return expr.type() == Type.FLOAT && !(expr instanceof Expr.Literal) ? functions.unsignedZero(value) : value;
    }

    /** The start of a select list: the query's columns under their names. */
    String columns(Query query, List<Expr> items, Leaves leaves) {
        List<String> columns = new ArrayList<>();
        for (String name : Sql.columnNames(query.columns())) {
            String value = sql(items.get(columns.size()), leaves);
            columns.add(value.equals(Sql.quoted(name)) ? value : value + " AS " + Sql.quoted(name));
        }
        return Sql.list(columns);
    }

    /** The aggregate's function and argument, without any OVER. Flink's FILTER works only in GROUP BY. */
    String aggregate(Expr.Aggregate aggregate, Leaves leaves) {
        Expr input = Exprs.input(aggregate);
        return switch (aggregate.function()) {
            case "count" -> input instanceof Expr.Literal one && one.value() != null
                    ? "COUNT(" + leaves.sql(new Expr.Current(Type.INT, Expr.TIME)) + ")"
                    : "COUNT(" + sql(input, leaves) + ")";
            case "count_distinct" -> "COUNT(DISTINCT " + key(input, leaves) + ")";
            case "first", "last" ->
                aggregate.function().toUpperCase(Locale.ROOT) + "_VALUE(" + sql(input, leaves) + ")";
            case "avg" -> "AVG(" + sql(Exprs.asFloat(input), leaves) + ")";
            case "median" -> "PERCENTILE(" + sql(input, leaves) + ", 0.5)";
            case "sum", "min", "max", "var_pop", "var_samp", "stddev_pop", "stddev_samp" ->
                aggregate.function().toUpperCase(Locale.ROOT) + "(" + sql(input, leaves) + ")";
            case "percentile" -> throw new Declined("Flink's PERCENTILE interpolates");
            default -> throw new Declined("Flink SQL has no aggregate for " + aggregate.function());
        };
    }

    private String operator(Expr.Operator operator, Leaves leaves) {
        String name = operator.name();
        Type operandType = operator.operands().get(0).type();
        if (name.equals("Equal") || name.equals("NotEqual") || name.equals("InList")) {
            List<String> keys = operator.operands().stream().map(operand -> key(operand, leaves)).toList();
            return name.equals("InList")
                    ? "(" + keys.get(0) + Sql.call(" IN ", keys.subList(1, keys.size())) + ")"
                    : infix(name, keys);
        }
        List<String> operands = all(operator.operands(), leaves);
        String first = operands.get(0);
        return switch (name) {
            case "And", "Or", "Concat" -> infix(name, operands);
            case "Add", "Subtract", "Multiply" ->
                operandType == Type.FLOAT ? functions.finite(infix(name, operands)) : infix(name, operands);
            case "Divide" -> operandType == Type.FLOAT
                    ? functions.finite(infix(name, operands))
                    : isPositiveInt(operator.operands().get(1)) ? infix(name, operands) : inJava(operator, operands);
            case "Remainder" ->
                isPositiveInt(operator.operands().get(1)) ? Sql.call("MOD", operands) : inJava(operator, operands);
            // Flink orders texts by their UTF-16 if it has both at hand as Java's strings.
            case "Less", "LessOrEqual", "Greater", "GreaterOrEqual" ->
                operandType == Type.TEXT ? inJava(operator, operands) : infix(name, operands);
            case "Like" -> operator.operands().get(1) instanceof Expr.Literal literal
                    && literal.value() instanceof String pattern && SIMPLE_LIKE.matcher(pattern).matches()
                    ? infix(name, List.of(first, "'" + pattern + "'"))
                    : inJava(operator, operands);
            case "Not" -> "(NOT " + first + ")";
            case "Negate" -> "(- " + first + ")";
            case "IsNull" -> "(" + first + " IS NULL)";
            case "ToFloat" -> Sql.cast(first, Type.FLOAT);
            case "Abs" -> Sql.call("ABS", operands);
            case "Length" -> Sql.cast(Sql.call("CHAR_LENGTH", operands), Type.INT);
            case "Coalesce" -> operands.size() == 1 ? first : Sql.call("COALESCE", operands);
            case "CaseWhen" -> caseWhen(operands);
            default -> inJava(operator, operands);
        };
    }

    private String inJava(Expr.Operator operator, List<String> operands) {
        return functions.call(JavaCalls.method(operator), operator.type(), operands);
    }

    /** Flink fails when it divides an int by zero. */
    private static boolean isPositiveInt(Expr expr) {
        return expr instanceof Expr.Literal literal && literal.value() instanceof Long number && number > 0;
    }

    private static String infix(String operator, List<String> operands) {
        return "(" + String.join(" " + INFIX.get(operator) + " ", operands) + ")";
    }

    private static String caseWhen(List<String> operands) {
        StringBuilder sql = new StringBuilder("(CASE");
        for (int at = 0; at + 1 < operands.size(); at += 2) {
            sql.append(" WHEN " + operands.get(at) + " THEN " + operands.get(at + 1));
        }
        return sql + " ELSE " + operands.get(operands.size() - 1) + " END)";
    }
}
