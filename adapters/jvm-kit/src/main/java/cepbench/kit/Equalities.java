package cepbench.kit;

import java.util.ArrayList;
import java.util.List;

/**
 * A join's {@code ON}, in the parts that an index can use and the rest. The keys and the conditions of
 * one side read the event in hand.
 *
 * @param rest the conditions that relate the sides by more than an equality
 */
public record Equalities(Side left, Side right, List<Expr> rest) {
    /** An event can pair only if it meets the conditions, among which is that no key is null. */
    public record Side(List<Expr> keys, List<Expr> conditions) {
        private void addKey(Expr key) {
            keys.add(Exprs.unbound(key));
            conditions.add(Exprs.operator(Type.BOOLEAN, "Not", Exprs.isNull(Exprs.unbound(key))));
        }
    }

    public static Equalities of(Expr on) {
        Side left = new Side(new ArrayList<>(), new ArrayList<>());
        Side right = new Side(new ArrayList<>(), new ArrayList<>());
        List<Expr> rest = new ArrayList<>();
        for (Expr part : Expr.conjuncts(on)) {
            if (!reads(part, 1)) {
                left.conditions().add(Exprs.unbound(part));
            } else if (!reads(part, 0)) {
                right.conditions().add(Exprs.unbound(part));
            } else if (part.is("Equal") && part.operands().stream().noneMatch(x -> reads(x, 0) && reads(x, 1))) {
                for (Expr operand : part.operands()) {
                    (reads(operand, 0) ? left : right).addKey(operand);
                }
            } else {
                rest.add(part);
            }
        }
        return new Equalities(left, right, rest);
    }

    private static boolean reads(Expr expr, int slot) {
        return expr.contains(part -> part instanceof Expr.Bound bound && bound.slot() == slot);
    }
}
