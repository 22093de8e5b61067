package cepbench.flink;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.cep.CEP;
import org.apache.flink.cep.functions.PatternProcessFunction;
import org.apache.flink.cep.pattern.Pattern;
import org.apache.flink.cep.pattern.conditions.IterativeCondition;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;
import org.apache.flink.util.FlinkRuntimeException;

/** Patterns as FlinkCEP's. Each atom is a pattern there, named by its number. */
final class Patterns {
    private final JsonNode pattern;
    private final String[] names;
    private final Fits[] atoms;
    private boolean hasStrictLink;

    private Patterns(Query query, JsonNode pattern) throws Declined {
        this.pattern = pattern;
        JsonNode written = pattern.required("atoms");
        names = new String[written.size()];
        Arrays.setAll(names, Integer::toString);
        atoms = new Fits[written.size()];
        for (int atom = 0; atom < atoms.length; atom++) {
            JsonNode condition = written.get(atom).required("condition");
            atoms[atom] = new Fits(Query.stream(written.get(atom).required("source")), query.nodes().get(condition),
                    query.nodes().reads(condition) == 0, names, query.aggregates());
        }
    }

    static DataStream<Result> build(Dataflow dataflow, Query query, JsonNode pattern) throws Declined {
        Declined.when(!pattern.required("keep").asText().equals("All"), "FlinkCEP has no KEEP FIRST or KEEP LAST");
        Declined.when(pattern.hasNonNull("after_match"), "FlinkCEP's skip strategies differ from AFTER MATCH");
        Declined.when(pattern.required("within").has("Events"), "FlinkCEP has no WITHIN n EVENTS");
        return new Patterns(query, pattern).matches(dataflow, query);
    }

    private DataStream<Result> matches(Dataflow dataflow, Query query) throws Declined {
        Pattern<Event, Event> sequence = sequence();
        Fits[] all = atoms;
        DataStream<Event> events =
                dataflow.events(query, false, Arrays.stream(all).mapToInt(atom -> atom.stream).toArray());
        if (!hasStrictLink) {
            // Only a strict link notices an event that fits no atom, and a filter is far cheaper than the NFA.
            events = events.filter(event -> mayFitAny(all, event));
        }
        Expression[][] keys = keysByStream();
        long absenceNs = pattern.required("absent").isEmpty() ? 0 : withinNs();
        Report report = new Report(names, query.aggregates(), query.nodes().get(pattern.required("filter")),
                query.nodes().getAll(pattern.required("items")), pattern.required("target").asInt(0), absenceNs);
        return CEP.pattern(Keys.keyed(events, event -> Keys.of(keys[event.stream()], event)), sequence)
                .inEventTime().process(report, Result.TYPE);
    }

    private static boolean mayFitAny(Fits[] atoms, Event event) {
        for (Fits atom : atoms) {
            if (atom.stream == event.stream() && (!atom.readsOnlyCandidate || atom.condition.holds(event))) {
                return true;
            }
        }
        return false;
    }

    private Expression[][] keysByStream() {
        Expression[][] keys = new Expression[Arrays.stream(atoms).mapToInt(atom -> atom.stream).max().orElse(0) + 1][];
        for (int atom = 0; atom < atoms.length; atom++) {
            List<Expression> parts = new ArrayList<>();
            for (JsonNode place : pattern.required("atoms").get(atom).required("partition_by")) {
                int field = place.intValue();
                parts.add(scope -> scope.current().attribute(field));
            }
            keys[atoms[atom].stream] = parts.toArray(Expression[]::new);
        }
        return keys;
    }

    private long withinNs() {
        return pattern.required("within").required("Duration").longValue();
    }

    private Pattern<Event, Event> sequence() throws Declined {
        Pattern<Event, Event> sequence = null;
        JsonNode before = null;
        for (JsonNode step : pattern.required("steps")) {
            JsonNode repeat = step.required("shape").get("Repeat");
            Declined.when(repeat == null, "FlinkCEP has no AND group, and its OR gives one match where two are due");
            int atom = repeat.required("atom").intValue();
            for (JsonNode guard : step.required("guards")) {
                Declined.when(atoms[guard.intValue()].stream == atoms[atom].stream,
                        "FlinkCEP's notFollowedBy differs for an event that also fits the next step");
            }
            sequence = forbid(sequence, step.required("guards"), before);
            sequence = sequence == null
                    ? Pattern.begin(names[atom])
                    : follow(sequence, step.required("link").textValue(), names[atom]);
            quantify(sequence.where(atoms[atom]), repeat);
            before = repeat;
        }
        sequence = forbid(sequence, pattern.required("absent"), before);
        return pattern.hasNonNull("within") ? sequence.within(Windows.ticks(withinNs())) : sequence;
    }

    private Pattern<Event, Event> forbid(Pattern<Event, Event> sequence, JsonNode guards, JsonNode before)
            throws Declined {
        if (guards.isEmpty()) {
            return sequence;
        }
        boolean followsPlainStep = before.required("min").longValue() == 1 && before.required("max").asLong(0) == 1;
        Declined.when(guards.size() > 1 || !followsPlainStep,
                "FlinkCEP's notFollowedBy agrees only for a single NOT after a plain step");
        int atom = guards.get(0).intValue();
        return sequence.notFollowedBy(names[atom]).where(atoms[atom]);
    }

    private Pattern<Event, Event> follow(Pattern<Event, Event> sequence, String link, String name) {
        hasStrictLink |= link.equals("Strict");
        return switch (link) {
            case "Strict" -> sequence.next(name);
            case "Next" -> sequence.followedBy(name);
            default -> sequence.followedByAny(name);
        };
    }

    private void quantify(Pattern<Event, Event> step, JsonNode repeat) {
        int min = repeat.required("min").intValue();
        boolean isBounded = repeat.hasNonNull("max");
        int max = repeat.required("max").asInt(Integer.MAX_VALUE);
        if (max > 1) {
            if (isBounded) {
                step.times(Math.max(min, 1), max);
            } else if (min > 1) {
                step.timesOrMore(min);
            } else {
                step.oneOrMore();
            }
            String link = repeat.required("link").textValue();
            if (link.equals("Strict")) {
                hasStrictLink = true;
                step.consecutive();
            } else if (link.equals("Any")) {
                step.allowCombinations();
            }
        }
        if (min == 0) {
            step.optional();
        }
    }

    private static final class Fits extends IterativeCondition<Event> {
        private static final long serialVersionUID = 1L;

        private final int stream;
        private final Expression condition;
        private final boolean readsOnlyCandidate;
        private final String[] names;
        private final Aggregate[] aggregates;

        Fits(int stream, Expression condition, boolean readsOnlyCandidate, String[] names, Aggregate[] aggregates) {
            this.stream = stream;
            this.condition = condition;
            this.readsOnlyCandidate = readsOnlyCandidate;
            this.names = names;
            this.aggregates = aggregates;
        }

        @Override
        public boolean filter(Event event, Context<Event> context) {
            return event.stream() == stream && condition.holds(
                    readsOnlyCandidate ? event : new Match(event, atom -> eventsOf(atom, context), aggregates));
        }

        private Iterable<Event> eventsOf(int atom, Context<Event> context) {
            try {
                return context.getEventsForPattern(names[atom]);
            } catch (Exception failure) {
                throw new FlinkRuntimeException(failure);
            }
        }
    }

    private static final class Report extends PatternProcessFunction<Event, Result> {
        private static final long serialVersionUID = 1L;

        private final String[] names;
        private final Aggregate[] aggregates;
        private final Expression filter;
        private final Expression[] items;
        private final int targetAtom;
        /** How long a final `NOT` must hold from the first event, or 0 without one. */
        private final long absenceNs;

        Report(String[] names, Aggregate[] aggregates, Expression filter, Expression[] items, int targetAtom,
                long absenceNs) {
            this.names = names;
            this.aggregates = aggregates;
            this.filter = filter;
            this.items = items;
            this.targetAtom = targetAtom;
            this.absenceNs = absenceNs;
        }

        @Override
        public void processMatch(Map<String, List<Event>> bound, Context context, Collector<Result> results) {
            Match match = new Match(null, atom -> bound.getOrDefault(names[atom], List.of()), aggregates);
            if (!filter.holds(match)) {
                return;
            }
            List<Event> opening = bound.get(names[0]);
            Event target = bound.getOrDefault(names[targetAtom], opening).get(0);
            Object[] values = Expression.values(items, match);
            if (absenceNs > 0) {
                results.collect(Result.byClock(opening.get(0).timeNs() + absenceNs, target, values));
                return;
            }
            Event last = null;
            for (int atom = names.length - 1; last == null; atom--) {
                last = match.bound(atom);
            }
            results.collect(Result.byEvent(last, target, values));
        }
    }
}
