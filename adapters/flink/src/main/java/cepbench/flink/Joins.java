package cepbench.flink;

import cepbench.kit.Body;
import cepbench.kit.Equalities;
import cepbench.kit.Query;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.util.Collector;

/**
 * An inner join of raw streams within a duration is DataStream's interval join. DataStream has no operator for the
 * others, which are process functions over keyed state, as its users write them.
 */
final class Joins {
    private Joins() { }

    static DataStream<Event> build(Dataflow dataflow, Query query, Body.Join join) {
        Expressions expressions = new Expressions();
        int left = Event.streamOf(join.left());
        Pairing pairing = new Pairing(left, Event.streamOf(join.right()), expressions.of(join.on()),
                expressions.of(join.filter()), new Projection(query, expressions.of(join.items())));
        Equalities equalities = Equalities.of(join.on());
        Expression[] leftKey = expressions.of(equalities.left().keys());
        Expression[] rightKey = expressions.of(equalities.right().keys());
        Body.Extent within = join.within();

        boolean isRaw = !join.left().isDerived() && !join.right().isDerived();
        if (within != null && !within.isEvents() && join.outer() == null && isRaw) {
            long reachNs = within.amount() - 1;
            return dataflow.keyed(dataflow.inOrder(query, List.of(join.left())), leftKey)
                    .intervalJoin(dataflow.keyed(dataflow.inOrder(query, List.of(join.right())), rightKey))
                    .between(Spans.ticks(-reachNs), Spans.ticks(reachNs))
                    .process(new Interval(pairing), new EventType());
        }
        // An event that plays both sides can have only one key, and the last events are counted over all keys.
        boolean isKeyed = (within == null || !within.isEvents())
                && (!join.left().equals(join.right()) || equalities.left().keys().equals(equalities.right().keys()));
        DataStream<Event> both = dataflow.inOrder(query, join.sources());
        KeyedStream<Event, Object> events = isKeyed
                ? dataflow.keyed(both, event -> Keys.of(event.stream() == left ? leftKey : rightKey, event))
                : dataflow.keyed(both, new Expression[0]);
        if (within == null) {
            Expression isRow = expressions.allOf(equalities.right().conditions());
            boolean needsOnlyLatest = isKeyed && equalities.rest().isEmpty();
            return events.process(new Lookup(pairing, isRow, needsOnlyLatest, join.outer() != null), new EventType());
        }
        return events.process(within.isEvents()
                ? new JoinByCount(pairing, within.amount())
                : new JoinByTime(pairing, within.amount(), join.outer()), new EventType());
    }

    private static final class Interval extends ProcessJoinFunction<Event, Event, Event> {
        private static final long serialVersionUID = 1L;

        private final Pairing pairing;

        Interval(Pairing pairing) {
            this.pairing = pairing;
        }

        @Override
        public void processElement(Event left, Event right, Context context, Collector<Event> results) {
            int order = left.compareTo(right);
            if (order != 0) {
                Event later = order > 0 ? left : right;
                pairing.offer(new Pairing.Pair(left, right), later, order > 0 ? right : left, results);
            }
        }
    }
}
