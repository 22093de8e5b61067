package cepbench.esper;

import cepbench.kit.Results;

/** Expressions for a result's time, trigger and target. */
record Stamp(String time, String trigger, String target) {
    /** Of the event that a prefix such as {@code "_l."} names, or the event in hand for an empty one. */
    static Stamp of(String prefix, EventStream stream) {
        return new Stamp(prefix + EventStream.TIME, prefix + stream.trigger(), prefix + stream.target());
    }

    /** Of a result that the clock completes at the end of a span. */
    static Stamp closing(String end, String target) {
        return new Stamp(end + " - 1L", Epl.number(Results.NO_TRIGGER), target);
    }

    Stamp withTarget(String other) {
        return new Stamp(time, trigger, other);
    }

    /** The condition that this event comes after the other. */
    String isAfter(Stamp other) {
        return "(%s > %s or (%s = %s and %s > %s))"
                .formatted(time, other.time, time, other.time, trigger, other.trigger);
    }
}
