package cepbench.drools;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Exprs;
import cepbench.kit.FixedPattern;
import cepbench.kit.Results;
import cepbench.kit.Source;
import cepbench.kit.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Each attempt is a fact, of one type for each number of bound events, and rules move it on or end it. A
 * rule that joined all the events with {@code after} would keep them, and search between them for each match.
 */
final class Patterns {
    private static final int BIND = 2;
    private static final int END = 1;

    private final Translation out;
    private final FixedPattern pattern;
    private final List<FixedPattern.Position> positions;
    /** By the number of bound events. */
    private final List<Attempt> attempts = new ArrayList<>();

    /** {@code keys} names the members that hold values of bound events, which later events have to equal. */
    private record Attempt(String name, Map<Expr, String> keys) { }

    /** The parts of an atom's condition. {@code equalities} has a value of bound events for each field. */
    private record Parts(Expr own, Map<Expr.Current, Expr> equalities, Expr related) { }

    Patterns(Translation out, FixedPattern pattern) {
        this.out = out;
        this.pattern = pattern;
        positions = pattern.positions();
    }

    void translate() {
        Declined.when(pattern.keep() != Body.Keep.ALL, "the adapter has no rules for KEEP FIRST and KEEP LAST");
        attempts.add(null);
        for (int bound = 1; bound < positions.size() + (pattern.absent().isEmpty() ? 0 : 1); bound++) {
            declare(bound);
        }
        Body.Atom first = positions.get(0).atom();
        out.rule("begin", BIND, List.of(out.event(first.source(), first.condition())), moveOn(0));
        for (int bound = 1; bound < positions.size(); bound++) {
            addStep(bound);
        }
        if (!pattern.absent().isEmpty()) {
            addAbsence();
        }
    }

    private void declare(int bound) {
        boolean isLast = bound == positions.size();
        List<Body.Atom> atoms = new ArrayList<>(isLast ? pattern.absent() : positions.get(bound).guards());
        if (!isLast) {
            atoms.add(positions.get(bound).atom());
        }
        Map<Expr, String> keys = new LinkedHashMap<>();
        for (Body.Atom atom : atoms) {
            parts(atom).equalities().values().forEach(value -> keys.putIfAbsent(value, "k" + keys.size()));
        }
        List<String> members = new ArrayList<>();
        for (int place = 0; place < bound; place++) {
            members.add("e" + place + " : " + typeAt(place).name());
        }
        keys.forEach((value, name) -> members.add(name + " : " + Java.typeName(value.type())));
        members.add("delay : long");
        Attempt attempt = new Attempt(out.newName("Attempt"), keys);
        boolean expires = pattern.withinNs() != null && !isLast;
        out.declare(attempt.name() + (expires ? Translation.expiring(pattern.withinNs()) : ""), members);
        attempts.add(attempt);
    }

    private void addStep(int bound) {
        FixedPattern.Position position = positions.get(bound);
        out.rule("bind event " + (bound + 1), BIND, meeting(position.atom(), bound), moveOn(bound),
                position.link() == Body.Link.ANY ? "" : "delete($a);");
        List<Body.Atom> enders = position.guards();
        if (position.link() == Body.Link.STRICT) {
            Map<Source, Body.Atom> anyEvent = new LinkedHashMap<>();
            pattern.atoms().forEach(atom ->
                    anyEvent.put(atom.source(), new Body.Atom(atom.source(), null, atom.partitionBy())));
            enders = List.copyOf(anyEvent.values());
        }
        enders.forEach(atom -> out.rule("end", END, meeting(atom, bound), "delete($a);"));
    }

    private void addAbsence() {
        int bound = positions.size();
        pattern.absent().forEach(atom -> out.rule("end", END, meeting(atom, bound), "delete($a);"));
        String time = typeAt(0).time(eventAt(0, bound)) + " + " + (pattern.withinNs() - 1) + "L";
        out.timerRule("outlast", List.of("$a : " + attempts.get(bound).name() + "($delay : delay)"),
                result(bound, time, Results.NO_TRIGGER + "L"), "delete($a);");
    }

    /** The conditions that {@code $e} fits the atom, and that {@code $a} is an earlier attempt that can take it. */
    private List<String> meeting(Body.Atom atom, int bound) {
        FactType type = out.stream(atom.source());
        Parts parts = parts(atom);
        List<String> bindings = new ArrayList<>();
        List<String> constraints = new ArrayList<>();
        parts.equalities().forEach((field, value) -> {
            String variable = "$k" + bindings.size();
            String property = type.property(field.attribute());
            bindings.add(variable + " : "
                    + (field.type() == Type.FLOAT ? "Operations.addFloat(" + property + ", 0.0)" : property));
            constraints.add(attempts.get(bound).keys().get(value) + " == " + variable);
        });
        List<String> conditions = new ArrayList<>();
        if (atom.source().equals(positions.get(bound - 1).atom().source())) {
            conditions.add(eventAt(bound - 1, bound) + " != $e");
        }
        if (pattern.withinNs() != null) {
            conditions.add(type.time("$e") + " - " + typeAt(0).time(eventAt(0, bound))
                    + " < " + pattern.withinNs() + "L");
        }
        if (parts.related() != null) {
            conditions.add(scope(type, bound).holds(parts.related()));
        }
        List<String> when = new ArrayList<>(List.of(out.event(atom.source(), parts.own(), bindings),
                "$a : " + attempts.get(bound).name() + "(" + String.join(", ", constraints) + ")"));
        if (!conditions.isEmpty()) {
            when.add("eval(" + String.join(" && ", conditions) + ")");
        }
        return when;
    }

    /** In a constraint two nulls are equal, as a partition needs. So another equality stays a condition too. */
    private Parts parts(Body.Atom atom) {
        Map<Expr.Current, Expr> equalities = new LinkedHashMap<>();
        for (int key = 0; key < atom.partitionBy().size(); key++) {
            int field = atom.partitionBy().get(key);
            Type type = out.stream(atom.source()).fields().get(field).type();
            equalities.put(new Expr.Current(type, field),
                    new Expr.Bound(type, 0, positions.get(0).atom().partitionBy().get(key)));
        }
        List<Expr> own = new ArrayList<>();
        List<Expr> related = new ArrayList<>();
        for (Expr part : Expr.conjuncts(atom.condition())) {
            (part.contains(Expr.Bound.class::isInstance) ? related : own).add(part);
            for (int side = 0; side < 2 && part.is("Equal"); side++) {
                if (part.operands().get(side) instanceof Expr.Current field && field.attribute() != Expr.TIME
                        && part.operands().get(1 - side) instanceof Expr.Bound value) {
                    equalities.putIfAbsent(field, value);
                }
            }
        }
        return new Parts(Exprs.allOf(own), equalities, Exprs.allOf(related));
    }

    /** Statements for when {@code $e} is bound after so many events. */
    private String moveOn(int bound) {
        FactType type = typeAt(bound);
        if (bound + 1 == attempts.size()) {
            return result(bound, type.time("$e"), type.trigger("$e"));
        }
        List<String> values = new ArrayList<>();
        for (int place = 0; place <= bound; place++) {
            values.add(eventAt(place, bound));
        }
        Attempt next = attempts.get(bound + 1);
        for (Expr key : next.keys().keySet()) {
            String value = scope(type, bound).value(key);
            values.add(key.type() == Type.FLOAT ? "Operations.addFloat(" + value + ", 0.0)" : value);
        }
        values.add(pattern.withinNs() == null ? "0L"
                : typeAt(0).time(eventAt(0, bound)) + " + " + pattern.withinNs() + "L - " + type.time("$e"));
        return "insert(new " + next.name() + "(" + String.join(", ", values) + "));";
    }

    private String result(int bound, String time, String trigger) {
        String target = typeAt(pattern.target()).target(eventAt(pattern.target(), bound));
        return out.resultIf(pattern.filter(), scope(null, bound), pattern.items(), time, trigger, target);
    }

    private Java scope(FactType current, int bound) {
        return leaf -> leaf instanceof Expr.Bound earlier
                ? typeAt(earlier.slot()).read(eventAt(earlier.slot(), bound), earlier.attribute())
                : current.scope("$e").leaf(leaf);
    }

    /** The event at a position, where {@code $a} has so many bound and {@code $e} is the next. */
    private static String eventAt(int position, int bound) {
        return position == bound ? "$e" : "$a.getE" + position + "()";
    }

    private FactType typeAt(int position) {
        return out.stream(positions.get(position).atom().source());
    }
}
