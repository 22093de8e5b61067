package cepbench.flink.sql;

import cepbench.flink.common.Conditions;
import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Exprs;
import java.util.ArrayList;
import java.util.List;

/**
 * A row pattern that Flink matches as SQL does: a sequence of different variables, each with a quantifier.
 *
 * <p>Flink reports the match that ends first, and its greedy loop never gives a row back. So a pattern is taken only
 * where the match that ends first is the one that SQL prefers.
 */
final class RowSequence {
    record Element(int variable, int min, Integer max, boolean isGreedy) {
        boolean isFixed() {
            return max != null && max == min;
        }
    }

    private final Body.RowPattern pattern;
    private final List<Element> elements = new ArrayList<>();

    RowSequence(Body.RowPattern pattern) {
        this.pattern = pattern;
        add(pattern.pattern());
        Declined.when(elements.stream().map(Element::variable).distinct().count() < elements.size(),
                "in Flink's MATCH_RECOGNIZE a variable can stand only once");
        Element last = elements.get(elements.size() - 1);
        if (!last.isFixed()) {
            Declined.when(last.isGreedy() || last.min() == 0,
                    "Flink's pattern cannot end in a greedy or optional part");
            elements.set(elements.size() - 1, new Element(last.variable(), last.min(), last.min(), true));
        }
        checkLoops();
    }

    List<Element> elements() {
        return elements;
    }

    /** The least number of rows before this variable's first. With null, that of a whole match. */
    long leastRowsBefore(Integer variable) {
        return elements.stream().takeWhile(element -> variable == null || element.variable() != variable)
                .mapToLong(Element::min).sum();
    }

    /** A variable's condition, in which its own last row is the match's last. */
    Expr condition(int variable) {
        return Exprs.withLeaves(pattern.variables().get(variable).condition(), leaf -> {
            if (leaf instanceof Expr.Row row && row.variable() != null && row.variable() == variable
                    && row.isFromLast() && row.offset() == 0) {
                return new Expr.Row(row.type(), null, true, 0, row.back(), row.attribute());
            }
            return leaf;
        });
    }

    private void add(Body.Term term) {
        if (term instanceof Body.Term.Sequence sequence) {
            sequence.parts().forEach(this::add);
        } else if (term instanceof Body.Term.One one) {
            elements.add(new Element(one.variable(), 1, 1, true));
        } else if (term instanceof Body.Term.Repeat repeat && repeat.term() instanceof Body.Term.One one) {
            elements.add(new Element(one.variable(), repeat.min(), repeat.max(), repeat.isGreedy()));
        } else {
            throw new Declined("Flink's MATCH_RECOGNIZE has no alternatives, and no groups with a quantifier");
        }
    }

    private void checkLoops() {
        long loops = elements.stream().filter(element -> !element.isFixed()).count();
        for (int place = 0; place < elements.size(); place++) {
            Element element = elements.get(place);
            if (element.isFixed()) {
                continue;
            }
            Element next = elements.get(place + 1);
            Declined.when(next.min() == 0, "Flink's matcher differs where an optional part follows a loop");
            boolean isDecided = Conditions.exclude(sharedParts(element), sharedParts(next));
            boolean isShortest = !element.isGreedy() && loops == 1 && next == elements.get(elements.size() - 1);
            Declined.when(!isDecided && !isShortest,
                    "a row may fit both a loop and what follows, and Flink's loops do not give rows back");
            // Flink holds a match back while an earlier start is open, and at the end only WITHIN closes that.
            Declined.when(pattern.withinNs() == null && !(isDecided && loops == 1),
                    "without WITHIN, Flink could hold a match back for ever");
        }
    }

    /** The parts of a condition that read only the candidate and the rows just before it, whatever the start. */
    private List<Expr> sharedParts(Element element) {
        return Expr.conjuncts(condition(element.variable())).stream()
                .filter(part -> !part.contains(RowSequence::dependsOnStart)).toList();
    }

    private static boolean dependsOnStart(Expr part) {
        if (part instanceof Expr.Row row) {
            return row.variable() != null || !row.isFromLast() || row.offset() > 0;
        }
        return part instanceof Expr.Aggregate || part instanceof Expr.Special;
    }
}
