package cepbench.flink;

/** What an expression reads from. The host's checker sees to it that each reads only what its place offers. */
interface Scope {
    default Event current() {
        throw new UnsupportedOperationException("no event is in hand");
    }

    /** Gives a join's left or right event, or the last event of a pattern's atom, or null. */
    default Event bound(int slot) {
        throw new UnsupportedOperationException("no events are bound here");
    }

    default Iterable<Event> eventsOf(int atom) {
        throw new UnsupportedOperationException("there is no pattern here");
    }

    /** Gives a window's aggregate. */
    default Object aggregate(int place) {
        throw new UnsupportedOperationException("there is no window here");
    }

    default Object groupKey(int place) {
        throw new UnsupportedOperationException("there are no groups here");
    }

    default long windowStartNs() {
        throw new UnsupportedOperationException("there is no window of time here");
    }

    default long windowEndNs() {
        throw new UnsupportedOperationException("there is no window of time here");
    }

    default long rowNumber() {
        throw new UnsupportedOperationException("nothing is ranked here");
    }
}
