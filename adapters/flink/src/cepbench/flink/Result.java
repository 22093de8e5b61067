package cepbench.flink;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/** A query's result. It goes straight to a chained sink, so it is never copied or serialised. */
record Result(long timeNs, long trigger, long target, Object[] values) {
    static final TypeInformation<Result> TYPE = Types.GENERIC(Result.class);

    private static final long NO_TRIGGER = -1;

    static Result byEvent(Event trigger, Event target, Object[] values) {
        return new Result(trigger.timeNs(), trigger.id(), target.id(), values);
    }

    static Result byClock(long endNs, Event target, Object[] values) {
        return new Result(endNs - 1, NO_TRIGGER, target.id(), values);
    }
}
