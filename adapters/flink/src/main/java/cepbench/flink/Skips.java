package cepbench.flink;

import cepbench.flink.common.Conditions;
import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Exprs;
import java.util.List;
import java.util.Objects;
import org.apache.flink.cep.nfa.aftermatch.AfterMatchSkipStrategy;

/**
 * {@code AFTER MATCH} as a skip strategy. FlinkCEP holds a match back while an attempt that began earlier lives,
 * and the language ends that attempt. So they agree only where no attempt can overtake another.
 */
final class Skips {
    private Skips() { }

    static AfterMatchSkipStrategy of(Body.Pattern pattern) {
        boolean isFixed = pattern.steps().stream().allMatch(Body.Step::hasFixedCount);
        boolean hasOneAttemptForEachStart = isFixed && !uses(pattern, Body.Link.ANY);
        if (pattern.afterMatch() == null || pattern.afterMatch() == Body.AfterMatch.ONCE && hasOneAttemptForEachStart) {
            return AfterMatchSkipStrategy.noSkip();
        }
        boolean isStrict = !uses(pattern, Body.Link.NEXT) && !uses(pattern, Body.Link.ANY);
        boolean isInTurn = isStrict
                ? isFixed || hasOneLoopThatAllLeaveTogether(pattern)
                : hasOneAttemptForEachStart
                        && pattern.atoms().stream().allMatch(atom -> Patterns.readsOnlyCandidate(atom.condition()));
        boolean isPlain =
                pattern.filter() == null && pattern.steps().stream().allMatch(step -> step.guards().isEmpty());
        Declined.when(pattern.afterMatch() != Body.AfterMatch.SKIP || !isInTurn || !isPlain,
                "FlinkCEP's skip strategies differ from this AFTER MATCH");
        return AfterMatchSkipStrategy.skipPastLastEvent();
    }

    static boolean uses(Body.Pattern pattern, Body.Link link) {
        List<Body.Step> steps = pattern.steps();
        return steps.stream().skip(1).anyMatch(step -> step.link() == link)
                || steps.stream().anyMatch(step -> step.repeatLink() == link && !Objects.equals(step.max(), 1));
    }

    private static boolean hasOneLoopThatAllLeaveTogether(Body.Pattern pattern) {
        List<Body.Step> loops = pattern.steps().stream().filter(step -> !step.hasFixedCount()).toList();
        int place = pattern.steps().indexOf(loops.get(0));
        return loops.size() == 1 && place + 1 < pattern.steps().size() && pattern.sources().size() == 1
                && Conditions.exclude(sharedParts(pattern, place), sharedParts(pattern, place + 1));
    }

    /** The parts of a step's condition that are the same for all attempts. Under STRICT, {@code prev} is. */
    private static List<Expr> sharedParts(Body.Pattern pattern, int step) {
        Expr condition = pattern.atoms().get(pattern.steps().get(step).atoms().get(0)).condition();
        return Expr.conjuncts(Exprs.withLeaves(condition, Skips::alike)).stream()
                .filter(part -> !part.contains(leaf -> leaf instanceof Expr.Bound || leaf instanceof Expr.Aggregate))
                .toList();
    }

    /** With one stream, it does not matter which atom bound the previous event. */
    private static Expr alike(Expr leaf) {
        if (leaf instanceof Expr.Previous previous) {
            return new Expr.Previous(
                    leaf.type(), previous.attributes().stream().filter(Objects::nonNull).distinct().toList());
        }
        return leaf;
    }
}
