package cepbench.kit;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A pattern whose matches all have one length, with its repeats spelled out. Its expressions have no
 * aggregate and no {@code prev}, and the slot of an {@link Expr.Bound} is a position.
 *
 * @param absent the atoms of the final {@code NOT}s
 * @param target the position of the target
 */
public record FixedPattern(List<Position> positions, List<Body.Atom> absent, Long withinNs, Body.Keep keep, int target,
        Expr filter, List<Expr> items) {
    private static final int MOST_POSITIONS = 64;

    /** One event of a match, with the link and the {@code NOT}s that lead to it. */
    public record Position(Body.Atom atom, Body.Link link, List<Body.Atom> guards) { }

    /** Throws {@link Declined} for any other pattern. */
    public static FixedPattern of(Body.Pattern pattern) {
        Declined.when(pattern.afterMatch() != null, "the adapter has no translation of AFTER MATCH");
        Declined.when(pattern.within() != null && pattern.within().isEvents(),
                "the adapter has no translation of WITHIN n EVENTS in a pattern");
        Prefix bound = new Prefix(pattern, new ArrayList<>());
        List<Position> positions = new ArrayList<>();
        for (Body.Step step : pattern.steps()) {
            Declined.when(step.shape() != Body.Shape.REPEAT, "the adapter has no translation of AND and OR groups");
            Declined.when(!step.hasFixedCount(), "the adapter has no translation of a repeat whose length can vary");
            Declined.when(positions.size() + step.min() > MOST_POSITIONS,
                    "the adapter spells out repeats only up to " + MOST_POSITIONS + " events");
            int atom = step.atoms().get(0);
            for (int turn = 0; turn < step.min(); turn++) {
                positions.add(turn == 0 ? new Position(bound.atom(atom), step.link(), bound.atoms(step.guards()))
                        : new Position(bound.atom(atom), step.repeatLink(), List.of()));
                bound.atomAt().add(atom);
            }
        }
        return new FixedPattern(positions, bound.atoms(pattern.absent()),
                pattern.within() == null ? null : pattern.within().amount(), pattern.keep(),
                Math.max(0, bound.atomAt().indexOf(pattern.target())), bound.resolve(pattern.filter()),
                pattern.items().stream().map(bound::resolve).toList());
    }

    /** All that can see an event: the positions, the guards and the final {@code NOT}s. */
    public List<Body.Atom> atoms() {
        List<Body.Atom> all = new ArrayList<>(absent);
        for (Position position : positions) {
            all.add(position.atom());
            all.addAll(position.guards());
        }
        return all;
    }

    /** The start of a match: the number of the atom at each position so far. */
    private record Prefix(Body.Pattern pattern, List<Integer> atomAt) {
        Body.Atom atom(int number) {
            Body.Atom atom = pattern.atoms().get(number);
            return new Body.Atom(atom.source(), resolve(atom.condition()), atom.partitionBy());
        }

        List<Body.Atom> atoms(List<Integer> numbers) {
            return numbers.stream().map(this::atom).toList();
        }

        Expr resolve(Expr expr) {
            return Exprs.withLeaves(expr, leaf -> {
                if (leaf instanceof Expr.Bound bound) {
                    return read(leaf.type(), atomAt.lastIndexOf(bound.slot()), bound.attribute());
                }
                if (leaf instanceof Expr.Previous previous) {
                    int last = atomAt.size() - 1;
                    return read(leaf.type(), last, last < 0 ? null : previous.attributes().get(atomAt.get(last)));
                }
                return leaf instanceof Expr.Aggregate aggregate ? spelledOut(aggregate) : leaf;
            });
        }

        private static Expr read(Type type, int position, Integer attribute) {
            return position < 0 || attribute == null ? Exprs.nullOf(type) : new Expr.Bound(type, position, attribute);
        }

        private Expr spelledOut(Expr.Aggregate aggregate) {
            List<Expr> values = new ArrayList<>();
            for (int position = 0; position < atomAt.size(); position++) {
                int slot = position;
                if (atomAt.get(slot).equals(aggregate.atom())) {
                    values.add(Exprs.withLeaves(Exprs.input(aggregate),
                            leaf -> new Expr.Bound(leaf.type(), slot, ((Expr.Current) leaf).attribute())));
                }
            }
            Type type = aggregate.type();
            if (values.isEmpty()) {
                return aggregate.function().startsWith("count") ? Exprs.number(0) : Exprs.nullOf(type);
            }
            Expr count = total(values.stream().map(Exprs::presence).toList());
            Expr first = new Expr.Operator(type, "Coalesce", List.copyOf(values));
            return switch (aggregate.function()) {
                case "count" -> count;
                case "first" -> first;
                case "last" -> {
                    Collections.reverse(values);
                    yield new Expr.Operator(type, "Coalesce", values);
                }
                case "sum" -> Exprs.onlyIf(Exprs.operator(Type.BOOLEAN, "Greater", count, Exprs.number(0)),
                        total(values.stream().map(Exprs::orZero).toList()));
                case "avg" -> Exprs.operator(type, "Divide",
                        total(values.stream().map(Exprs::asFloat).map(Exprs::orZero).toList()), Exprs.asFloat(count));
                case "min", "max" -> new Expr.Call(type, aggregate.function().equals("min") ? "least" : "greatest",
                        values.stream().map(value -> Exprs.operator(type, "Coalesce", value, first)).toList());
                default -> throw new Declined("the adapter has no " + aggregate.function() + " in a pattern");
            };
        }

        private static Expr total(List<Expr> terms) {
            return terms.stream().reduce((sum, term) -> Exprs.operator(sum.type(), "Add", sum, term)).orElseThrow();
        }
    }
}
