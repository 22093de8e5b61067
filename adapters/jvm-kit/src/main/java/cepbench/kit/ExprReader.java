package cepbench.kit;

import java.util.ArrayList;
import java.util.List;

/** Makes trees of a query's flat list of nodes. */
final class ExprReader {
    private final List<Json> nodes;
    private final List<Json> aggregates;

    ExprReader(Json query) {
        nodes = query.get("nodes").list(node -> node);
        aggregates = query.get("aggregates").list(aggregate -> aggregate);
    }

    List<Expr> list(Json places) {
        return places.list(this::at);
    }

    /** The expression whose root is at this place, or null for an absent one. */
    Expr at(Json place) {
        return place.optional(present -> read(nodes.get(present.toInt())));
    }

    private Expr read(Json node) {
        Type type = node.get("value_type").constant(Type.class);
        String name = node.get("operation").caseName();
        Json part = node.get("operation").payload();
        return switch (name) {
            case "Literal" -> new Expr.Literal(type, literal(part));
            case "Current" -> new Expr.Current(type, attribute(part));
            case "Bound" -> new Expr.Bound(type, part.get("slot").toInt(), attribute(part.get("attribute")));
            case "Previous" -> new Expr.Previous(type, part.list(each -> each.optional(ExprReader::attribute)));
            case "Aggregate" -> aggregate(type, aggregates.get(part.toInt()));
            case "GroupKey" -> new Expr.GroupKey(type, part.toInt());
            case "Row" -> row(type, part);
            case "Unary" -> new Expr.Operator(type, part.get("operator").text(), List.of(at(part.get("operand"))));
            case "Binary" -> new Expr.Operator(
                    type, part.get("operator").text(), List.of(at(part.get("left")), at(part.get("right"))));
            case "InList" -> inList(type, part);
            case "CaseWhen" -> caseWhen(type, part);
            case "Coalesce" -> new Expr.Operator(type, name, list(part));
            case "Call" -> new Expr.Call(type, part.get("function").text(), list(part.get("arguments")));
            default -> new Expr.Special(type, name);
        };
    }

    private static Object literal(Json value) {
        return switch (value.caseName()) {
            case "Int" -> value.payload().toLong();
            case "Float" -> value.payload().element().getAsDouble();
            case "Text" -> value.payload().text();
            case "Boolean" -> value.payload().isTrue();
            default -> null;
        };
    }

    private static int attribute(Json attribute) {
        return attribute.caseName().equals("Time") ? Expr.TIME : attribute.payload().toInt();
    }

    private Expr aggregate(Type type, Json aggregate) {
        return new Expr.Aggregate(type, aggregate.get("function").text(), list(aggregate.get("arguments")),
                at(aggregate.get("filter")), aggregate.get("atom").optional(Json::toInt));
    }

    private static Expr row(Type type, Json row) {
        Json position = row.get("position");
        return new Expr.Row(type, row.get("variable").optional(Json::toInt), position.caseName().equals("Last"),
                position.payload().toInt(), row.get("back").toInt(), attribute(row.get("attribute")));
    }

    private Expr inList(Type type, Json inList) {
        List<Expr> operands = new ArrayList<>();
        operands.add(at(inList.get("needle")));
        operands.addAll(list(inList.get("items")));
        return new Expr.Operator(type, "InList", operands);
    }

    private Expr caseWhen(Type type, Json caseWhen) {
        List<Expr> operands = new ArrayList<>();
        for (Json arm : caseWhen.get("arms").list(each -> each)) {
            operands.add(at(arm.get("condition")));
            operands.add(at(arm.get("outcome")));
        }
        operands.add(at(caseWhen.get("otherwise")));
        return new Expr.Operator(type, "CaseWhen", operands);
    }
}
