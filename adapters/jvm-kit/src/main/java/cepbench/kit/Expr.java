package cepbench.kit;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** An expression, as a tree. An attribute is the place of a field, or {@link #TIME}. */
public interface Expr {
    int TIME = -1;

    Type type();

    record Literal(Type type, Object value) implements Expr { }

    /** Reads the event in hand. */
    record Current(Type type, int attribute) implements Expr { }

    /** Reads a side of a join, 0 for the left, or the last event that is bound to an atom. */
    record Bound(Type type, int slot, int attribute) implements Expr { }

    /** Reads the attempt's last event: for each atom, the attribute to read, or null for none. */
    record Previous(Type type, List<Integer> attributes) implements Expr { }

    record Aggregate(Type type, String function, List<Expr> arguments, Expr filter, Integer atom) implements Expr { }

    record GroupKey(Type type, int place) implements Expr { }

    /** Reads a row of a row pattern, so many rows from the first or the last, and then so many back. */
    record Row(Type type, Integer variable, boolean isFromLast, int offset, int back, int attribute) implements Expr { }

    /** {@code WindowStart}, {@code WindowEnd}, {@code RowNumber}, {@code Classifier} or {@code MatchNumber}. */
    record Special(Type type, String name) implements Expr { }

    /**
     * An operator by its name in the contract, such as {@code Add} or {@code IsNull}. The operands of
     * {@code InList} are the needle and the items. Those of {@code CaseWhen} are each condition and its
     * outcome, and then the outcome for none.
     */
    record Operator(Type type, String name, List<Expr> operands) implements Expr { }

    /** A function by name. Decline one that you do not know. */
    record Call(Type type, String function, List<Expr> operands) implements Expr { }

    /** An aggregate's arguments are not among these, since they read other events. */
    default List<Expr> operands() {
        return List.of();
    }

    /** Whether this is the operator of that name. */
    default boolean is(String operatorName) {
        return this instanceof Operator operator && operator.name().equals(operatorName);
    }

    /** Whether this expression, or an operand at any depth, passes the test. */
    default boolean contains(Predicate<Expr> test) {
        return test.test(this) || operands().stream().anyMatch(operand -> operand.contains(test));
    }

    /** The conditions that a condition joins with AND. An absent one has none. */
    static List<Expr> conjuncts(Expr condition) {
        List<Expr> all = new ArrayList<>();
        if (condition != null && condition.is("And")) {
            condition.operands().forEach(operand -> all.addAll(conjuncts(operand)));
        } else if (condition != null) {
            all.add(condition);
        }
        return all;
    }
}
