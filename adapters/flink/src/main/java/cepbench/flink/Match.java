package cepbench.flink;

import java.util.function.IntFunction;

/** The events that FlinkCEP has bound to each atom, and the candidate while a condition is tested. */
record Match(Event current, IntFunction<Iterable<Event>> eventsOfAtom) implements Scope {
    @Override
    public Event bound(int atom) {
        Event last = null;
        for (Event event : eventsOf(atom)) {
            last = event;
        }
        return last;
    }

    @Override
    public Iterable<Event> eventsOf(int atom) {
        return eventsOfAtom.apply(atom);
    }
}
