package cepbench.siddhi;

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

/** A pattern under {@code NEXT} and {@code ANY} is a Siddhi pattern, and one under {@code STRICT} a sequence. */
final class Patterns {
    private final Translation out;
    private final FixedPattern pattern;
    private final List<FixedPattern.Position> positions;
    private final int last;
    private final boolean endsInAbsence;

    Patterns(Translation out, FixedPattern pattern) {
        this.out = out;
        this.pattern = pattern;
        positions = pattern.positions();
        last = positions.size() - 1;
        endsInAbsence = !pattern.absent().isEmpty();
    }

    void translate() {
        checkShape();
        Scope match = scope(null);
        String target = streamAt(pattern.target()).stamp(tag(pattern.target())).get(2);
        List<String> completer = streamAt(last).stamp(tag(last));
        List<String> stamp = endsInAbsence
                ? List.of("_e0._time + " + Syntax.number(pattern.withinNs() - 1),
                        Syntax.number(Results.NO_TRIGGER), target)
                : List.of(completer.get(0), completer.get(1), target);
        String statement = out.resultsIf(
                match.conditions(pattern.filter()), from(), out.columns(match.values(pattern.items()), stamp));

        // Of the timers that partitions have for one instant, Siddhi fires only one. So a pattern with a
        // timer has no partitions, and its steps compare their keys.
        Map<Source, List<Expr>> keys = new LinkedHashMap<>();
        if (!endsInAbsence) {
            pattern.atoms().forEach(atom -> keys.put(atom.source(), keysOf(atom)));
        }
        out.addPartitioned(keys, statement);
    }

    private void checkShape() {
        Declined.when(pattern.keep() == Body.Keep.LAST, "Siddhi has nothing for KEEP LAST");
        Declined.when(pattern.absent().size() > 1, "a Siddhi pattern waits for the absence of only one stream");
        boolean hasNot = pattern.atoms().size() > positions.size();
        Declined.when(count(Body.Link.STRICT) > 0 && (count(Body.Link.STRICT) < last || hasNot),
                "a Siddhi sequence is strict throughout, and a pattern nowhere");
        Declined.when(pattern.keep() == Body.Keep.FIRST && (count(Body.Link.NEXT) < last || hasNot),
                "Siddhi's `every (..)` is KEEP FIRST only under NEXT, and with no NOT");
        for (FixedPattern.Position position : positions) {
            List<Body.Atom> guards = position.guards();
            Declined.when(guards.size() > 1 || (guards.size() == 1 && (position.link() != Body.Link.NEXT
                            || guards.get(0).source().equals(position.atom().source()))),
                    "Siddhi's `not .. and` guards only a step under NEXT, against one other stream");
        }
    }

    private long count(Body.Link link) {
        return positions.stream().skip(1).filter(position -> position.link() == link).count();
    }

    private String from() {
        List<String> steps = new ArrayList<>();
        for (int place = 0; place <= last; place++) {
            FixedPattern.Position position = positions.get(place);
            // Siddhi expires attempts only from the head of a list, which is not always in their order.
            boolean checksTime = place == last && (last > 1 || count(Body.Link.ANY) > 0 || endsInAbsence);
            String step = "_e" + place + " = " + filtered(position.atom(), place, checksTime);
            for (Body.Atom guard : position.guards()) {
                step = "not " + filtered(guard, place, false) + " and " + step;
            }
            steps.add(place > 0 && position.link() == Body.Link.ANY ? "every " + step : step);
        }
        // The wait starts at the last event, so it can run past the pattern's end. Nothing then ends it.
        for (Body.Atom atom : pattern.absent()) {
            steps.add("not " + filtered(atom, last + 1, true) + " for " + Syntax.period(pattern.withinNs()));
        }
        String chain = String.join(count(Body.Link.STRICT) > 0 ? ",\n  " : "\n  -> ", steps);
        return "every " + (pattern.keep() == Body.Keep.FIRST && last > 0 ? "(" + chain + ")" : chain) + within();
    }

    /** Siddhi's limit is inclusive, and covers the wait for an absence too. */
    private String within() {
        if (pattern.withinNs() == null || last == 0) {
            return "";
        }
        return "\n  within " + Syntax.period(endsInAbsence ? 2 * pattern.withinNs() : pattern.withinNs() - 1);
    }

    private String filtered(Body.Atom atom, int place, boolean checksTime) {
        Scope scope = scope(atom);
        List<String> conditions = new ArrayList<>();
        if (endsInAbsence && place > 0) {
            List<Expr> keys = keysOf(atom);
            for (int key = 0; key < keys.size(); key++) {
                Expr first = new Expr.Bound(keys.get(key).type(), 0, positions.get(0).atom().partitionBy().get(key));
                conditions.add(scope.condition(sameKey(keys.get(key), first)));
            }
        }
        conditions.addAll(scope.conditions(atom.condition()));
        if (checksTime && place > 0 && pattern.withinNs() != null) {
            conditions.add("_time - _e0._time < " + Syntax.number(pattern.withinNs()));
        }
        return out.filtered(atom.source(), conditions);
    }

    private static Expr sameKey(Expr one, Expr other) {
        return Exprs.operator(Type.BOOLEAN, "Or", Exprs.operator(Type.BOOLEAN, "Equal", one, other),
                Exprs.operator(Type.BOOLEAN, "And", Exprs.isNull(one), Exprs.isNull(other)));
    }

    private List<Expr> keysOf(Body.Atom atom) {
        return atom.partitionBy().stream()
                .<Expr>map(field -> new Expr.Current(out.stream(atom.source()).fields().get(field).type(), field))
                .toList();
    }

    /** {@code atom} is that of the event in hand, or null for a finished match. */
    private Scope scope(Body.Atom atom) {
        return leaf -> leaf instanceof Expr.Bound bound
                ? tag(bound.slot()) + streamAt(bound.slot()).attribute(bound.attribute())
                : out.stream(atom.source()).scope("").leaf(leaf);
    }

    private EventStream streamAt(int position) {
        return out.stream(positions.get(position).atom().source());
    }

    private static String tag(int position) {
        return "_e" + position + ".";
    }
}
