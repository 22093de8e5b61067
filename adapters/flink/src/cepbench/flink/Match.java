package cepbench.flink;

import java.util.function.IntFunction;

/** The events that FlinkCEP has bound to each atom, and the candidate while a condition is tested. */
record Match(Event current, IntFunction<Iterable<Event>> eventsOfAtom, Aggregate[] aggregates) implements Scope {
    @Override
    public Event bound(int atom) {
        Event last = null;
        for (Event event : eventsOfAtom.apply(atom)) {
            last = event;
        }
        return last;
    }

    @Override
    public Object aggregate(int place) {
        Aggregate.Tally tally = new Aggregate.Tally(aggregates[place]);
        eventsOfAtom.apply(aggregates[place].atom()).forEach(tally::add);
        return tally.value();
    }
}
