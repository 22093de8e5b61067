package cepbench.drools;

import cepbench.kit.Expr;
import cepbench.kit.Exprs;
import cepbench.kit.Query;
import cepbench.kit.Source;
import cepbench.kit.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The types and rules that one query becomes, as they are being written. */
final class Translation {
    /** The member by which facts meet. Drools indexes equalities. */
    static final String KEY = "key : java.util.List";

    private static final int CLEAN_UP_SALIENCE = -1000;
    private static final long MS_PER_DAY = 86_400_000;
    private static final Map<String, String> COMPARISONS = Map.of("Equal", "==", "Less", "<", "LessOrEqual", "<=",
            "Greater", ">", "GreaterOrEqual", ">=");

    private final Query query;
    private final Map<Source, FactType> streams;
    private final Map<Object, String> sharedNames;
    private final FactType output;
    private final Set<String> parts = new LinkedHashSet<>();
    private int names;

    Translation(Query query, Map<Source, FactType> streams, Map<Object, String> sharedNames) {
        this.query = query;
        this.streams = streams;
        this.sharedNames = sharedNames;
        output = FactType.derived(query);
        parts.add(output.declaration(""));
        for (Source source : query.body().sources()) {
            if (source.isDerived()) {
                String name = stream(source).name();
                sharedRule("forget " + name, CLEAN_UP_SALIENCE, List.of("$e : " + name + "()"), "delete($e);");
            }
        }
    }

    FactType stream(Source source) {
        return streams.get(source);
    }

    FactType output() {
        return output;
    }

    Set<String> parts() {
        return parts;
    }

    /** A new name for one of the query's types. */
    String newName(String role) {
        return role + query.id() + "_" + names++;
    }

    /** The same name for every query that asks with an equal purpose. */
    String sharedName(String role, Object purpose) {
        return sharedNames.computeIfAbsent(purpose, missing -> role + sharedNames.size());
    }

    void declare(String heading, List<String> members) {
        parts.add(declaration(heading, members));
    }

    /** Of the rules that can fire, those of higher salience go first. */
    void rule(String purpose, int salience, List<String> when, String... then) {
        sharedRule(newName("query ") + ": " + purpose, salience, when, then);
    }

    void sharedRule(String name, int salience, List<String> when, String... then) {
        addRule(name, "salience " + salience, when, then);
    }

    /** A rule that fires {@code $delay} after its conditions came to hold, if they still do. */
    void timerRule(String purpose, List<String> when, String... then) {
        addRule(newName("query ") + ": " + purpose, "timer (expr: $delay)", when, then);
    }

    /** Binds {@code $e} to an event that the query sees and that meets the condition, with these further bindings. */
    String event(Source source, Expr condition, List<String> bindings) {
        FactType type = stream(source);
        List<String> constraints = new ArrayList<>();
        List<Expr> rest = new ArrayList<>();
        for (Expr part : Expr.conjuncts(Exprs.allOf(Arrays.asList(Exprs.isSeenBy(query), condition)))) {
            String constraint = constraint(type, part);
            if (constraint == null) {
                rest.add(part);
            } else {
                constraints.add(constraint);
            }
        }
        constraints.addAll(bindings);
        String pattern = "$e : " + type.name() + "(" + String.join(", ", constraints) + ")";
        return rest.isEmpty() ? pattern : pattern + "\n  eval(" + type.scope("$e").holds(Exprs.allOf(rest)) + ")";
    }

    String event(Source source, Expr condition) {
        return event(source, condition, List.of());
    }

    /** Statements that give a result if the condition holds. */
    String resultIf(Expr condition, Java scope, List<Expr> items, String time, String trigger, String target) {
        List<String> arguments = new ArrayList<>();
        for (Expr item : items) {
            arguments.add(Java.cast(item.type(), "row[" + arguments.size() + "]"));
        }
        String stamp = time + ", " + trigger + ", " + target;
        arguments.add(stamp);
        String result = "Object[] row = {" + String.join(", ", scope.values(items)) + "};\n"
                + "  if (results.add(" + query.id() + ", " + stamp + ", row)) {\n"
                + "    insert(new " + output.name() + "(" + String.join(", ", arguments) + "));\n  }";
        return condition == null ? result : "if (" + scope.holds(condition) + ") {\n  " + result + "\n  }";
    }

    static String declaration(String heading, List<String> members) {
        return "declare " + heading + "\n  " + String.join("\n  ", members) + "\nend\n";
    }

    /** On the scaled clock. Each of a duration's numbers has to fit 32 bits. */
    static String period(long ns) {
        return (ns < MS_PER_DAY ? "" : ns / MS_PER_DAY + "d") + ns % MS_PER_DAY + "ms";
    }

    /** Makes a type an event that the session forgets a little after this long. */
    static String expiring(long ns) {
        return " @role(event) @expires(" + period(ns) + ")";
    }

    private void addRule(String name, String attribute, List<String> when, String... then) {
        parts.add("rule \"" + name + "\" " + attribute + "\nwhen\n  " + String.join("\n  ", when) + "\nthen\n  "
                + String.join("\n  ", then) + "\nend\n");
    }

    /**
     * A comparison of a field with a literal as a constraint, which Drools can index and share. Null for any
     * other condition, and for literals that a constraint would round or take for another type.
     */
    private static String constraint(FactType type, Expr condition) {
        if (!(condition instanceof Expr.Operator operator && COMPARISONS.containsKey(operator.name())
                && operator.operands().get(0) instanceof Expr.Current field
                && operator.operands().get(1) instanceof Expr.Literal literal && literal.value() != null
                && field.attribute() != Expr.TIME)) {
            return null;
        }
        String value = literal.value().toString();
        boolean isPlain = switch (literal.type()) {
            case INT -> value.matches("-?\\d{1,9}");
            case FLOAT -> value.matches("-?\\d+\\.\\d+") && (Double) literal.value() != 0;
            case TEXT -> condition.is("Equal") && value.matches("\\w[\\w .-]*");
            case BOOLEAN -> condition.is("Equal");
        };
        String written = literal.type() == Type.TEXT ? "\"" + value + "\"" : value;
        return isPlain
                ? type.property(field.attribute()) + " " + COMPARISONS.get(operator.name()) + " " + written : null;
    }
}
