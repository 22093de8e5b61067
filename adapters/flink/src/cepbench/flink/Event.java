package cepbench.flink;

/** A raw event. It never changes, so Flink may share it between operators without a copy. */
record Event(int stream, long timeNs, long id, Object[] values) implements Scope, Comparable<Event> {
    /** The attribute that is no field. */
    static final int TIME = -1;

    Object attribute(int attribute) {
        return attribute == TIME ? (Object) timeNs : values[attribute];
    }

    @Override
    public Event current() {
        return this;
    }

    /** A join's keys each read one side, whichever this is. */
    @Override
    public Event bound(int slot) {
        return this;
    }

    /** The order in which queries see events. */
    @Override
    public int compareTo(Event other) {
        return timeNs != other.timeNs ? Long.compare(timeNs, other.timeNs) : Long.compare(id, other.id);
    }
}
