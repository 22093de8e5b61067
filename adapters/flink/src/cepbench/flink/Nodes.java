package cepbench.flink;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** Compiles a query's `nodes`, and knows what each of them reads. */
final class Nodes {
    /** Bits for what a node reads besides the event in hand. In a join, the first two are its sides. */
    static final int FIRST_SLOT = 1;
    static final int LATER_SLOT = 2;
    private static final int HISTORY = 4;

    private static final int NO_ATTRIBUTE = -2;

    private final JsonNode json;
    private final List<Expression> compiled = new ArrayList<>();
    private final int[] reads;

    Nodes(JsonNode json) throws Declined {
        this.json = json;
        reads = new int[json.size()];
        for (JsonNode node : json) {
            compiled.add(compile(Variant.of(node.required("operation"))));
        }
    }

    /** An absent expression is always true. */
    Expression get(JsonNode place) {
        return place.isNull() ? Expression.TRUE : compiled.get(place.intValue());
    }

    Expression[] getAll(JsonNode places) {
        List<Expression> all = new ArrayList<>();
        places.forEach(place -> all.add(get(place)));
        return all.toArray(Expression[]::new);
    }

    int reads(JsonNode place) {
        return place.isNull() ? 0 : reads[place.intValue()];
    }

    /** Returns the node's record if it applies this binary operator, or else null. */
    JsonNode asBinary(JsonNode place, String operator) {
        JsonNode binary = json.get(place.intValue()).required("operation").path("Binary");
        return operator.equals(binary.path("operator").textValue()) ? binary : null;
    }

    private Expression compile(Variant operation) throws Declined {
        JsonNode payload = operation.payload();
        return switch (operation.name()) {
            case "Literal" -> literal(Variant.of(payload));
            case "Current" -> {
                int attribute = attribute(payload);
                yield scope -> scope.current().attribute(attribute);
            }
            case "Bound" -> bound(payload.required("slot").intValue(), attribute(payload.required("attribute")));
            case "Previous" -> previous(payload);
            case "Aggregate" -> {
                int place = payload.intValue();
                reads[compiled.size()] = HISTORY;
                yield scope -> scope.aggregate(place);
            }
            case "GroupKey" -> {
                int place = payload.intValue();
                yield scope -> scope.groupKey(place);
            }
            case "WindowStart" -> Scope::windowStartNs;
            case "WindowEnd" -> Scope::windowEndNs;
            case "Unary" -> Operators.unary(
                    payload.required("operator").textValue(), operand(payload.required("operand")));
            case "Binary" -> Operators.binary(payload.required("operator").textValue(),
                    operand(payload.required("left")), operand(payload.required("right")));
            case "InList" -> Operators.inList(operand(payload.required("needle")), operands(payload.required("items")));
            case "CaseWhen" -> Operators.caseWhen(operands(payload.required("arms").findValues("condition")),
                    operands(payload.required("arms").findValues("outcome")), operand(payload.required("otherwise")));
            case "Coalesce" -> Operators.coalesce(operands(payload));
            default -> throw new Declined("the adapter does not know the operation " + operation.name());
        };
    }

    /** The node being compiled reads all that its operands read. */
    private Expression operand(JsonNode place) {
        reads[compiled.size()] |= reads(place);
        return get(place);
    }

    private Expression[] operands(Iterable<JsonNode> places) {
        List<Expression> all = new ArrayList<>();
        places.forEach(place -> all.add(operand(place)));
        return all.toArray(Expression[]::new);
    }

    private static Expression literal(Variant literal) {
        Object value = switch (literal.name()) {
            case "Int" -> literal.payload().longValue();
            case "Float" -> literal.payload().doubleValue();
            case "Text" -> literal.payload().textValue();
            case "Boolean" -> literal.payload().booleanValue();
            default -> null;
        };
        return scope -> value;
    }

    private static int attribute(JsonNode attribute) {
        return attribute.isTextual() ? Event.TIME : attribute.required("Field").intValue();
    }

    private Expression bound(int slot, int attribute) {
        reads[compiled.size()] = slot == 0 ? FIRST_SLOT : LATER_SLOT;
        return scope -> {
            Event event = scope.bound(slot);
            return event == null ? null : event.attribute(attribute);
        };
    }

    /** Without groups, atoms bind in the order of their numbers, so the last event is of the highest one. */
    private Expression previous(JsonNode byAtom) {
        reads[compiled.size()] = HISTORY;
        int[] attributes = new int[byAtom.size()];
        for (int atom = 0; atom < attributes.length; atom++) {
            attributes[atom] = byAtom.get(atom).isNull() ? NO_ATTRIBUTE : attribute(byAtom.get(atom));
        }
        return scope -> {
            for (int atom = attributes.length - 1; atom >= 0; atom--) {
                Event event = scope.bound(atom);
                if (event != null) {
                    return attributes[atom] == NO_ATTRIBUTE ? null : event.attribute(attributes[atom]);
                }
            }
            return null;
        };
    }
}
