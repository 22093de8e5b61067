package cepbench.flink;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Query;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.cep.CEP;
import org.apache.flink.cep.functions.PatternProcessFunction;
import org.apache.flink.cep.pattern.Pattern;
import org.apache.flink.cep.pattern.conditions.IterativeCondition;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;
import org.apache.flink.util.FlinkRuntimeException;

/** Patterns as FlinkCEP's. Each atom is a pattern there, named by its number. */
final class Patterns {
    /** About 73 years. */
    private static final long SHIFT_NS = 1L << 61;

    private final Body.Pattern pattern;
    private final Expressions expressions = new Expressions();
    private final String[] names;
    private final Fits[] atoms;

    private Patterns(Body.Pattern pattern) {
        this.pattern = pattern;
        names = new String[pattern.atoms().size()];
        Arrays.setAll(names, Integer::toString);
        atoms = pattern.atoms().stream().map(atom -> new Fits(Event.streamOf(atom.source()),
                expressions.of(atom.condition()), readsOnlyCandidate(atom.condition()), names)).toArray(Fits[]::new);
    }

    static DataStream<Event> build(Dataflow dataflow, Query query, Body.Pattern pattern) {
        Declined.when(pattern.keep() != Body.Keep.ALL, "FlinkCEP has no KEEP FIRST or KEEP LAST");
        Declined.when(pattern.within() != null && pattern.within().isEvents(), "FlinkCEP has no WITHIN n EVENTS");
        Declined.when(pattern.steps().stream().anyMatch(step -> step.shape() != Body.Shape.REPEAT),
                "FlinkCEP has no AND group, and its OR gives one match where two are due");
        return new Patterns(pattern).matches(dataflow, query);
    }

    static boolean readsOnlyCandidate(Expr condition) {
        return condition == null || !condition.contains(
                part -> part instanceof Expr.Bound || part instanceof Expr.Previous || part instanceof Expr.Aggregate);
    }

    private DataStream<Event> matches(Dataflow dataflow, Query query) {
        Pattern<Event, Event> sequence = sequence();
        DataStream<Event> events = dataflow.inOrder(query, pattern.sources());
        if (!Skips.uses(pattern, Body.Link.STRICT)) {
            // Only a strict link notices an event that fits no atom, and a filter is far cheaper than the NFA.
            Fits[] all = atoms;
            events = Dataflow.filter(events, event -> mayFitAny(all, event));
        }
        if (pattern.absent().isEmpty()) {
            return detect(dataflow, query, events, sequence);
        }
        // A final NOT needs a timer, and FlinkCEP sets none for an attempt that began at or before time 0.
        return ClockShift.of(detect(dataflow, query, ClockShift.of(events, SHIFT_NS), sequence), -SHIFT_NS);
    }

    private DataStream<Event> detect(
            Dataflow dataflow, Query query, DataStream<Event> events, Pattern<Event, Event> sequence) {
        Report report = new Report(names, expressions.of(pattern.filter()),
                new Projection(query, expressions.of(pattern.items())), pattern.target() == null ? 0 : pattern.target(),
                pattern.absent().isEmpty() ? 0 : pattern.within().amount());
        Map<Integer, Expression[]> keys = keysByStream();
        return CEP.pattern(pattern.atoms().get(0).partitionBy().isEmpty()
                ? dataflow.keyed(events, new Expression[0])
                : dataflow.keyed(events, event -> Keys.of(keys.get(event.stream()), event)), sequence)
                .inEventTime().process(report, new EventType());
    }

    private static boolean mayFitAny(Fits[] atoms, Event event) {
        for (Fits atom : atoms) {
            if (atom.stream == event.stream() && (!atom.readsOnlyCandidate || atom.condition.holds(event))) {
                return true;
            }
        }
        return false;
    }

    private Map<Integer, Expression[]> keysByStream() {
        Map<Integer, Expression[]> keys = new HashMap<>();
        for (Body.Atom atom : pattern.atoms()) {
            keys.put(Event.streamOf(atom.source()), atom.partitionBy().stream()
                    .<Expression>map(field -> scope -> scope.current().attribute(field)).toArray(Expression[]::new));
        }
        return keys;
    }

    private Pattern<Event, Event> sequence() {
        Pattern<Event, Event> sequence = null;
        Body.Step before = null;
        for (Body.Step step : pattern.steps()) {
            int atom = step.atoms().get(0);
            Declined.when(step.guards().stream().anyMatch(guard -> atoms[guard].stream == atoms[atom].stream),
                    "FlinkCEP's notFollowedBy differs for an event that also fits the next step");
            sequence = sequence == null
                    ? Pattern.begin(names[atom], Skips.of(pattern))
                    : follow(forbid(sequence, step.guards(), before), step.link(), names[atom]);
            quantify(sequence.where(atoms[atom]), step);
            before = step;
        }
        sequence = forbid(sequence, pattern.absent(), before);
        return pattern.within() == null ? sequence : sequence.within(Spans.ticks(pattern.within().amount()));
    }

    private Pattern<Event, Event> forbid(Pattern<Event, Event> sequence, List<Integer> guards, Body.Step before) {
        if (guards.isEmpty()) {
            return sequence;
        }
        Declined.when(guards.size() > 1 || before.min() != 1 || !before.hasFixedCount(),
                "FlinkCEP's notFollowedBy agrees only for a single NOT after a plain step");
        return sequence.notFollowedBy(names[guards.get(0)]).where(atoms[guards.get(0)]);
    }

    private static Pattern<Event, Event> follow(Pattern<Event, Event> sequence, Body.Link link, String name) {
        return switch (link) {
            case STRICT -> sequence.next(name);
            case NEXT -> sequence.followedBy(name);
            case ANY -> sequence.followedByAny(name);
        };
    }

    private static void quantify(Pattern<Event, Event> part, Body.Step step) {
        if (step.max() == null || step.max() > 1) {
            if (step.max() != null) {
                part.times(Math.max(step.min(), 1), step.max());
            } else if (step.min() > 1) {
                part.timesOrMore(step.min());
            } else {
                part.oneOrMore();
            }
            if (step.repeatLink() == Body.Link.STRICT) {
                part.consecutive();
            } else if (step.repeatLink() == Body.Link.ANY) {
                part.allowCombinations();
            }
        }
        if (step.min() == 0) {
            part.optional();
        }
    }

    private static final class Fits extends IterativeCondition<Event> {
        private static final long serialVersionUID = 1L;

        private final int stream;
        private final Expression condition;
        private final boolean readsOnlyCandidate;
        private final String[] names;

        Fits(int stream, Expression condition, boolean readsOnlyCandidate, String[] names) {
            this.stream = stream;
            this.condition = condition;
            this.readsOnlyCandidate = readsOnlyCandidate;
            this.names = names;
        }

        @Override
        public boolean filter(Event event, Context<Event> context) {
            return event.stream() == stream
                    && condition.holds(readsOnlyCandidate ? event : new Match(event, atom -> eventsOf(atom, context)));
        }

        private Iterable<Event> eventsOf(int atom, Context<Event> context) {
            try {
                return context.getEventsForPattern(names[atom]);
            } catch (Exception failure) {
                throw new FlinkRuntimeException(failure);
            }
        }
    }

    private static final class Report extends PatternProcessFunction<Event, Event> {
        private static final long serialVersionUID = 1L;

        private final String[] names;
        private final Expression filter;
        private final Projection projection;
        private final int targetAtom;
        /** How long a final NOT must hold from the first event, or 0 without one. */
        private final long absenceNs;

        Report(String[] names, Expression filter, Projection projection, int targetAtom, long absenceNs) {
            this.names = names;
            this.filter = filter;
            this.projection = projection;
            this.targetAtom = targetAtom;
            this.absenceNs = absenceNs;
        }

        @Override
        public void processMatch(Map<String, List<Event>> bound, Context context, Collector<Event> results) {
            Match match = new Match(null, atom -> bound.getOrDefault(names[atom], List.of()));
            if (!filter.holds(match)) {
                return;
            }
            List<Event> opening = bound.get(names[0]);
            Event target = bound.getOrDefault(names[targetAtom], opening).get(0);
            if (absenceNs > 0) {
                results.collect(projection.byClock(opening.get(0).timeNs() + absenceNs, target, match));
                return;
            }
            Event last = null;
            for (int atom = names.length - 1; last == null; atom--) {
                last = match.bound(atom);
            }
            results.collect(projection.byEvent(last, target, match));
        }
    }
}
