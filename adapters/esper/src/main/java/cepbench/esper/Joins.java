package cepbench.esper;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Source;
import cepbench.kit.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Joins of two data windows, and lookups in a window of each key's latest event. */
final class Joins {
    private static final int LEFT = 0;
    private static final int RIGHT = 1;
    private static final List<String> ALIASES = List.of("_l", "_r");

    private final Translation out;
    private final Body.Join join;
    private final List<Source> sides;
    private final Scope pair;

    private Joins(Translation out, Body.Join join) {
        this.out = out;
        this.join = join;
        sides = List.of(join.left(), join.right());
        pair = scope("_l.", "_r.");
    }

    static void translate(Translation out, Body.Join join) {
        out.requireOrder();
        Joins joins = new Joins(out, join);
        if (join.within() == null) {
            joins.addLookup();
            return;
        }
        joins.addPairs();
        if (join.outer() == Body.Outer.LEFT || join.outer() == Body.Outer.FULL) {
            joins.addUnpaired(LEFT);
        }
        if (join.outer() == Body.Outer.RIGHT || join.outer() == Body.Outer.FULL) {
            joins.addUnpaired(RIGHT);
        }
    }

    private void addPairs() {
        Stamp left = stamp(LEFT);
        Stamp right = stamp(RIGHT);
        long amount = join.within().amount();
        List<String> conditions =
                new ArrayList<>(Arrays.asList(pair.writeFilter(join.on()), pair.writeFilter(join.filter())));
        if (isSelfJoin()) {
            conditions.add(left.trigger() + " != " + right.trigger());
        }
        String window;
        if (join.within().isEvents()) {
            // In a join with itself, the window already holds the event that arrives.
            window = "#length(" + (isSelfJoin() ? amount + 1 : amount) + ")";
        } else {
            // A side's window moves only with its own events, so it may hold some that are too old.
            window = timeWindow();
            conditions.add("Math.abs(_l._time - _r._time) < " + Epl.number(amount));
        }
        String either = "(case when " + left.isAfter(right) + " then %s else %s end)";
        Stamp stamp = new Stamp("max(_l._time, _r._time)", either.formatted(left.trigger(), right.trigger()),
                either.formatted(right.target(), left.target()));
        String from = "%s%s as _l, %s%s as _r"
                .formatted(out.filtered(join.left()), window, out.filtered(join.right()), window);
        out.addResults(null, pair.writeAll(join.items()), stamp, from + Epl.clause("where", Epl.allOf(conditions)));
    }

    /** A subquery looks for an earlier partner, and then a pattern waits for a later one. */
    private void addUnpaired(int side) {
        Declined.when(isSelfJoin(), "the adapter has no EPL for an outer join of a stream with itself");
        out.useClock();
        int other = 1 - side;
        String alias = ALIASES.get(side);
        String withinNs = Epl.number(join.within().amount());
        String alone = out.name(side == LEFT ? "LeftAlone" : "RightAlone");
        String isRecent = "%s._time - %s._time < %s".formatted(alias, ALIASES.get(other), withinNs);
        String partners = "select * from %s%s as %s where %s".formatted(out.filtered(sides.get(other)), timeWindow(),
                ALIASES.get(other), Epl.allOf(Arrays.asList(pair.writeFilter(join.on()), isRecent)));
        out.add("insert into %s\nselect * from %s as %s\nwhere not exists (%s)"
                .formatted(alone, out.filtered(sides.get(side)), alias, partners));

        Scope candidate = side == LEFT ? scope("_l.", "") : scope("", "_r.");
        Scope unpaired = side == LEFT ? scope("_l.", null) : scope(null, "_r.");
        String from = "pattern [every %s=%s -> (timer:interval(%s) and not %s)]".formatted(alias, alone,
                Epl.period(join.within().amount()), out.filtered(sides.get(other), candidate.writeFilter(join.on())));
        Stamp stamp = Stamp.closing(stamp(side).time() + " + " + withinNs, stamp(side).target());
        out.addResults(null, unpaired.writeAll(join.items()), stamp,
                from + Epl.clause("where", unpaired.write(join.filter())));
    }

    private void addLookup() {
        Declined.when(isSelfJoin(), "in Esper's join of a stream with itself, an event would find itself");
        out.giveOnePerEvent();
        Scope row = scope(null, "");
        List<String> rowFilters = new ArrayList<>();
        List<Expr> rowKeys = new ArrayList<>();
        List<Expr> pairConditions = new ArrayList<>();
        for (Expr condition : Expr.conjuncts(join.on())) {
            if (!reads(condition, LEFT)) {
                rowFilters.add(row.writeFilter(condition));
                continue;
            }
            pairConditions.add(condition);
            if (reads(condition, RIGHT)) {
                Expr key = rightOfEquality(condition);
                rowKeys.add(key);
                rowFilters.add("(" + row.write(key) + " is not null)");
            }
        }
        String rows = out.filtered(join.right(), Epl.allOf(rowFilters))
                + (rowKeys.isEmpty() ? "#lastevent" : "#unique(" + row.writeKeys(rowKeys) + ")") + " as _r";
        String from = out.filtered(join.left()) + " as _l unidirectional";
        List<String> conditions = new ArrayList<>();
        if (join.outer() == null) {
            from += ", " + rows;
            pairConditions.forEach(condition -> conditions.add(pair.writeFilter(condition)));
        } else {
            from += " left outer join " + rows + Epl.clause("on", Epl.allOf(equalFields(pairConditions)));
        }
        conditions.add(pair.writeFilter(join.filter()));
        out.addResults(null, pair.writeAll(join.items()), stamp(LEFT),
                from + Epl.clause("where", Epl.allOf(conditions)));
    }

    private static Expr rightOfEquality(Expr condition) {
        if (condition.is("Equal")) {
            for (int place = 0; place < 2; place++) {
                Expr key = condition.operands().get(place);
                if (!reads(key, LEFT) && !reads(condition.operands().get(1 - place), RIGHT)) {
                    return key;
                }
            }
        }
        throw new Declined("Esper keeps the latest event of each key, so a lookup's sides can only be equated");
    }

    private List<String> equalFields(List<Expr> conditions) {
        List<String> equalities = new ArrayList<>();
        for (Expr condition : conditions) {
            boolean isOfFields = condition.operands().stream()
                    .allMatch(operand -> operand instanceof Expr.Bound && operand.type() != Type.FLOAT);
            Declined.when(!condition.is("Equal") || !isOfFields || !reads(condition, RIGHT),
                    "Esper's outer join can only equate fields, and tells -0.0 from 0.0");
            equalities.add(String.join(" = ", pair.writeAll(condition.operands())));
        }
        return equalities;
    }

    private static boolean reads(Expr expr, int side) {
        return expr.contains(part -> part instanceof Expr.Bound bound && bound.slot() == side);
    }

    private boolean isSelfJoin() {
        return join.left().equals(join.right());
    }

    private String timeWindow() {
        return "#ext_timed(_time, " + Epl.period(join.within().amount()) + ")";
    }

    private Stamp stamp(int side) {
        return Stamp.of(ALIASES.get(side) + ".", out.stream(sides.get(side)));
    }

    /** Reads each side with its prefix. A side whose prefix is null is missing. */
    private Scope scope(String leftPrefix, String rightPrefix) {
        return leaf -> {
            Expr.Bound bound = (Expr.Bound) leaf;
            String prefix = bound.slot() == LEFT ? leftPrefix : rightPrefix;
            EventStream stream = out.stream(sides.get(bound.slot()));
            return prefix == null ? Epl.nullOf(bound.type()) : prefix + stream.property(bound.attribute());
        };
    }
}
