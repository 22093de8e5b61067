package cepbench.esper;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * Patterns under STRICT, with {@code match_recognize}. Esper reports a match at the event that
 * completes it and prefers the earliest start, as AFTER MATCH SKIP does.
 */
final class StrictPatterns {
    private static final Set<String> OVER_GROUPS = Set.of("count", "sum", "min", "max");

    private final Translation out;
    private final Body.Pattern pattern;
    private final EventStream stream;
    /** Those written so far. */
    private final List<Variable> variables = new ArrayList<>();

    /** A variable that can take several events is a group, and one that takes one at most is not. */
    private record Variable(String name, int atom, boolean isGroup) { }

    private StrictPatterns(Translation out, Body.Pattern pattern) {
        this.out = out;
        this.pattern = pattern;
        stream = out.stream(pattern.sources().get(0));
    }

    static void translate(Translation out, Body.Pattern pattern) {
        Declined.when(pattern.sources().size() > 1, "Esper's match_recognize reads one stream");
        Declined.when(pattern.atoms().size() > pattern.steps().size(),
                "Esper's match_recognize has no NOT and no groups");
        Declined.when(pattern.keep() != Body.Keep.ALL, "Esper's match_recognize begins an attempt at every event");
        boolean skips = pattern.afterMatch() == Body.AfterMatch.SKIP;
        Declined.when(pattern.afterMatch() != null && !skips,
                "of the ways to go on after a match, Esper has only SKIP");
        Declined.when(skips && pattern.filter() != null, "Esper skips after a match that fails WHERE too");
        new StrictPatterns(out, pattern).add(skips);
    }

    private void add(boolean skips) {
        MatchRecognize statement = new MatchRecognize(out, pattern.sources().get(0));
        for (Body.Step step : pattern.steps()) {
            if (step.hasFixedCount()) {
                Declined.when(step.min() > Bindings.MOST_TAGS - variables.size(),
                        "the pattern has too many events to spell out");
                for (int turn = 0; turn < step.min(); turn++) {
                    addVariable(statement, step, "");
                }
            } else {
                Declined.when(variables.isEmpty(), "the adapter has no EPL for a first step of varying length");
                Declined.when(step.max() != null && step.max() > 1,
                        "Esper's `{n,m}` can match the same events in several ways");
                Declined.when(step.min() > Bindings.MOST_TAGS, "Esper spells out each of a repeat's least events");
                addVariable(statement, step, quantifier(step));
            }
        }
        if (skips || pattern.steps().stream().allMatch(Body.Step::hasFixedCount)) {
            out.giveOnePerEvent();
        }
        Scope match = scope(null);
        Stamp stamp = new Stamp(latest(EventStream.TIME), latest(stream.trigger()), target());
        String choice = skips ? "after match skip past last row" : "all matches after match skip to current row";
        statement.finish(pattern.atoms().get(0).partitionBy(), choice, match.writeAll(pattern.items()), stamp,
                match.write(pattern.filter()));
    }

    private static String quantifier(Body.Step step) {
        if (step.max() != null) {
            return "?";
        }
        return switch (step.min()) {
            case 0 -> "*";
            case 1 -> "+";
            default -> "{" + step.min() + ",}";
        };
    }

    private void addVariable(MatchRecognize statement, Body.Step step, String quantifier) {
        int atom = step.atoms().get(0);
        Variable variable = new Variable("_E" + variables.size(), atom, !step.hasFixedCount() && step.max() == null);
        String isWithin = pattern.within() == null || variables.isEmpty()
                ? null
                : "(%s._time - _E0._time < %s)".formatted(variable.name(), Epl.number(pattern.within().amount()));
        String condition = scope(variable).write(pattern.atoms().get(atom).condition());
        statement.addVariable(variable.name(), quantifier, Epl.allOf(Arrays.asList(condition, isWithin)));
        variables.add(variable);
    }

    /** A property of the match's last event. Optional steps may have none. */
    private String latest(String property) {
        List<String> values = new ArrayList<>();
        for (int place = variables.size() - 1; place >= 0; place--) {
            Variable variable = variables.get(place);
            values.add(lastOf(variable, property));
            if (pattern.steps().get(variable.atom()).min() > 0) {
                break;
            }
        }
        return Bindings.firstPresent(values);
    }

    private String target() {
        String first = "_E0." + stream.target();
        if (pattern.target() == null) {
            return first;
        }
        Variable variable = variablesOf(pattern.target()).get(0);
        return "coalesce(%s%s.%s, %s)"
                .formatted(variable.name(), variable.isGroup() ? ".firstOf()" : "", stream.target(), first);
    }

    /** For the condition of a variable, or for a whole match if that is null. */
    private Scope scope(Variable candidate) {
        return leaf -> {
            if (leaf instanceof Expr.Bound bound) {
                List<Variable> own = variablesOf(bound.slot());
                return lastOf(own.get(own.size() - 1), stream.property(bound.attribute()));
            }
            if (leaf instanceof Expr.Previous previous) {
                // Under STRICT, the attempt's last event is the partition's last.
                Integer attribute = variables.isEmpty()
                        ? null
                        : previous.attributes().get(variables.get(variables.size() - 1).atom());
                return attribute == null
                        ? Epl.nullOf(leaf.type())
                        : "prev(" + candidate.name() + "." + stream.property(attribute) + ", 1)";
            }
            if (leaf instanceof Expr.Aggregate aggregate) {
                return aggregate(aggregate, candidate);
            }
            return tagged(candidate.name()).leaf(leaf);
        };
    }

    private String aggregate(Expr.Aggregate aggregate, Variable candidate) {
        List<Variable> own = variablesOf(aggregate.atom());
        Body.Step step = pattern.steps().get(aggregate.atom());
        if (step.max() != null) {
            return Bindings.aggregate(aggregate, own.stream().map(Variable::name).toList(), this::tagged);
        }
        Declined.when(candidate != null, "Esper's `define` has no aggregates");
        Declined.when(!OVER_GROUPS.contains(aggregate.function()) || aggregate.filter() != null,
                "the adapter has no EPL for this aggregate over a repeat");
        Expr argument = aggregate.arguments().isEmpty()
                ? new Expr.Current(Type.INT, Expr.TIME)
                : aggregate.arguments().get(0);
        return aggregate.function() + "(" + tagged(own.get(0).name()).write(argument) + ")";
    }

    private Scope tagged(String name) {
        return leaf -> name + "." + Scope.of(stream).leaf(leaf);
    }

    private static String lastOf(Variable variable, String property) {
        return variable.name() + (variable.isGroup() ? ".lastOf()." : ".") + property;
    }

    private List<Variable> variablesOf(int atom) {
        return variables.stream().filter(variable -> variable.atom() == atom).toList();
    }
}
