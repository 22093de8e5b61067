package cepbench.siddhi;

import cepbench.kit.Body;
import cepbench.kit.Clock;
import cepbench.kit.Declined;
import cepbench.kit.Equalities;
import cepbench.kit.Expr;
import cepbench.kit.Exprs;
import java.util.ArrayList;
import java.util.List;

/** A join is one of two windows, and a lookup is one of a stream with a table. */
final class Joins {
    private final Translation out;
    private final Body.Join join;
    private final EventStream left;
    private final EventStream right;
    private final Scope pair;

    Joins(Translation out, Body.Join join) {
        this.out = out;
        this.join = join;
        left = out.stream(join.left());
        right = out.stream(join.right());
        pair = leaf -> {
            Expr.Bound bound = (Expr.Bound) leaf;
            return bound.slot() == 0 ? "_l." + left.attribute(bound.attribute())
                    : "_r." + right.attribute(bound.attribute());
        };
    }

    void translate() {
        if (join.within() == null) {
            addLookup();
        } else {
            addJoin();
        }
    }

    private void addJoin() {
        Declined.when(join.outer() != null, "Siddhi's outer join gives nulls at once, and does not wait for a partner");
        boolean isSelfJoin = join.left().equals(join.right());
        long amount = join.within().amount();
        List<String> on = new ArrayList<>(pair.conditions(join.on()));
        String window;
        if (join.within().isEvents()) {
            Declined.when(isSelfJoin,
                    "in Siddhi's join of a stream with itself, an event fills a place of its own window");
            window = "#window.length(" + amount + ")";
        } else {
            // Only its own stream moves such a window on, so it can still hold events that are too old.
            window = "#window.externalTime(_time, " + Syntax.period(amount) + ")";
            on.add("_l._time - _r._time < " + Syntax.number(amount));
            on.add("_r._time - _l._time < " + Syntax.number(amount));
        }
        if (isSelfJoin) {
            on.add("_l." + left.trigger() + " != _r." + left.trigger());
        }
        on.addAll(pair.conditions(join.filter()));
        String from = out.filtered(join.left(), List.of()) + window + " as _l\n  join "
                + out.filtered(join.right(), List.of()) + window + " as _r"
                + (on.isEmpty() ? "" : "\n  on " + String.join(" and ", on));
        out.add(out.results(from, out.columns(pair.values(join.items()), stampOfPair())));
    }

    /** The later event completes a pair, and the earlier one is its target. */
    private List<String> stampOfPair() {
        String choice = "ifThenElse(_l._time > _r._time or (_l._time == _r._time and _l." + left.trigger() + " > _r."
                + right.trigger() + "), %s, %s)";
        return List.of("eventTimestamp() - " + Syntax.number(Clock.SCALED_EPOCH),
                choice.formatted("_l." + left.trigger(), "_r." + right.trigger()),
                choice.formatted("_r." + right.target(), "_l." + left.target()));
    }

    private void addLookup() {
        Equalities on = Equalities.of(join.on());
        Declined.when(!on.rest().isEmpty(), "Siddhi's table has the latest row of a key, and not of any condition");
        String table = out.newName("Latest");
        List<String> attributes = right.typedAttributes();
        attributes.add("_key string");
        out.define(Syntax.applied("@PrimaryKey('_key') define table " + table + " ", attributes));

        // No row has an empty key, which is for a left event that cannot pair.
        Scope event = left.scope("_l.");
        String key = keyOf(on.left(), event);
        if (!on.left().conditions().isEmpty()) {
            key = "ifThenElse(" + event.condition(Exprs.allOf(on.left().conditions())) + ", " + key + ", '')";
        }
        String from = out.filtered(join.left(), List.of()) + " as _l " + (join.outer() == null ? "" : "left outer ")
                + "join " + table + " as _r\n  on _r._key == " + key;
        out.add(out.resultsIf(
                pair.conditions(join.filter()), from, out.columns(pair.values(join.items()), left.stamp("_l."))));

        // This comes second, so that an event does not find itself.
        List<String> row = right.attributes();
        row.add(keyOf(on.right(), right.scope("")) + " as _key");
        out.add(Translation.statement(out.filtered(join.right(), Exprs.allOf(on.right().conditions())), row,
                "update or insert into " + table + " on " + table + "._key == _key"));
    }

    private static String keyOf(Equalities.Side side, Scope scope) {
        return side.keys().isEmpty() ? "'all'" : Syntax.key(scope.values(side.keys()));
    }
}
