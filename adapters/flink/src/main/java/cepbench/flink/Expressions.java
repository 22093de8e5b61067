package cepbench.flink;

import cepbench.flink.common.JavaFunction;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.JavaCalls;
import cepbench.kit.Operations;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Makes functions of a query's expressions. DataStream has no expressions: its functions are the user's Java. */
final class Expressions {
    private final List<Expr.Aggregate> windowAggregates = new ArrayList<>();

    /** An absent expression is always true. */
    Expression of(Expr expr) {
        if (expr == null) {
            return Expression.TRUE;
        }
        if (expr instanceof Expr.Operator operator) {
            return operator(operator, of(operator.operands()));
        }
        if (expr instanceof Expr.Call call) {
            return call(JavaCalls.method(call), of(call.operands()));
        }
        return leaf(expr);
    }

    Expression[] of(List<Expr> exprs) {
        return exprs.stream().map(this::of).toArray(Expression[]::new);
    }

    Expression allOf(List<Expr> conditions) {
        return Arrays.stream(of(conditions)).reduce((a, b) -> connective(false, a, b)).orElse(Expression.TRUE);
    }

    /** The aggregates of a window that the expressions so far read, in the order of {@link Scope#aggregate}. */
    Aggregate[] windowAggregates() {
        return windowAggregates.stream().map(written -> Aggregate.of(written, this)).toArray(Aggregate[]::new);
    }

    private Expression leaf(Expr expr) {
        if (expr instanceof Expr.Literal literal) {
            Object value = literal.value();
            return scope -> value;
        }
        if (expr instanceof Expr.Current current) {
            int attribute = current.attribute();
            return scope -> scope.current().attribute(attribute);
        }
        if (expr instanceof Expr.Bound bound) {
            int slot = bound.slot();
            int attribute = bound.attribute();
            return scope -> {
                Event event = scope.bound(slot);
                return event == null ? null : event.attribute(attribute);
            };
        }
        if (expr instanceof Expr.Previous previous) {
            return previous(previous.attributes().toArray(Integer[]::new));
        }
        if (expr instanceof Expr.Aggregate aggregate) {
            return aggregate(aggregate);
        }
        if (expr instanceof Expr.GroupKey key) {
            int place = key.place();
            return scope -> scope.groupKey(place);
        }
        return switch (expr instanceof Expr.Special special ? special.name() : "") {
            case "WindowStart" -> Scope::windowStartNs;
            case "WindowEnd" -> Scope::windowEndNs;
            case "RowNumber" -> Scope::rowNumber;
            default -> throw new Declined("the adapter does not know the expression " + expr);
        };
    }

    /** Without groups, atoms bind in the order of their numbers, so the last event is of the highest one. */
    private static Expression previous(Integer[] attributes) {
        return scope -> {
            for (int atom = attributes.length - 1; atom >= 0; atom--) {
                Event event = scope.bound(atom);
                if (event != null) {
                    return attributes[atom] == null ? null : event.attribute(attributes[atom]);
                }
            }
            return null;
        };
    }

    private Expression aggregate(Expr.Aggregate written) {
        if (written.atom() != null) {
            int atom = written.atom();
            Aggregate aggregate = Aggregate.of(written, this);
            return scope -> aggregate.over(scope.eventsOf(atom));
        }
        if (!windowAggregates.contains(written)) {
            windowAggregates.add(written);
        }
        int place = windowAggregates.indexOf(written);
        return scope -> scope.aggregate(place);
    }

    /** The commonest operators are called directly, so that the JIT can inline them. */
    private static Expression operator(Expr.Operator operator, Expression[] operands) {
        Expression a = operands[0];
        Expression b = operands[operands.length - 1];
        return switch (operator.name()) {
            case "And" -> connective(false, a, b);
            case "Or" -> connective(true, a, b);
            case "Not" -> scope -> Operations.not((Boolean) a.value(scope));
            case "IsNull" -> scope -> a.value(scope) == null;
            case "Equal" -> scope -> Operations.equal(a.value(scope), b.value(scope));
            case "NotEqual" -> scope -> Operations.notEqual(a.value(scope), b.value(scope));
            case "Less" -> scope -> Operations.less(a.value(scope), b.value(scope));
            case "LessOrEqual" -> scope -> Operations.lessOrEqual(a.value(scope), b.value(scope));
            case "Greater" -> scope -> Operations.greater(a.value(scope), b.value(scope));
            case "GreaterOrEqual" -> scope -> Operations.greaterOrEqual(a.value(scope), b.value(scope));
            case "InList" -> scope -> Operations.inList(Expression.values(operands, scope));
            case "CaseWhen" -> scope -> Operations.caseWhen(Expression.values(operands, scope));
            case "Coalesce" -> scope -> Operations.coalesce(Expression.values(operands, scope));
            default -> call(JavaCalls.method(operator), operands);
        };
    }

    /** AND or OR, by the value that decides it at once. */
    private static Expression connective(Boolean decisive, Expression left, Expression right) {
        return scope -> {
            Object a = left.value(scope);
            if (decisive.equals(a)) {
                return a;
            }
            Object b = right.value(scope);
            return b == null || decisive.equals(b) ? b : a;
        };
    }

    private static Expression call(String method, Expression[] operands) {
        JavaFunction function = new JavaFunction(method, operands.length);
        return scope -> function.apply(Expression.values(operands, scope));
    }
}
