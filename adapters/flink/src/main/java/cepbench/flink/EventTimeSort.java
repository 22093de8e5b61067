package cepbench.flink;

import java.util.ArrayList;
import java.util.PriorityQueue;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Puts the results of queries in the order in which another must see them. */
final class EventTimeSort extends AbstractStreamOperator<Event> implements OneInputStreamOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    private final PriorityQueue<Event> waiting = new PriorityQueue<>();
    private transient ListState<Event> saved;

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        saved = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("waiting", new EventType()));
        saved.get().forEach(waiting::add);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        saved.update(new ArrayList<>(waiting));
    }

    @Override
    public void processElement(StreamRecord<Event> element) {
        waiting.add(element.getValue());
    }

    /** It stays a nanosecond behind, since FlinkCEP completes a final NOT that long after the result's time. */
    @Override
    public void processWatermark(Watermark watermark) throws Exception {
        long timeNs = watermark.getTimestamp();
        long safeNs = timeNs == Long.MAX_VALUE || timeNs == Long.MIN_VALUE ? timeNs : timeNs - 1;
        while (!waiting.isEmpty() && waiting.peek().timeNs() <= safeNs) {
            Event event = waiting.poll();
            output.collect(new StreamRecord<>(event, event.timeNs()));
        }
        super.processWatermark(new Watermark(safeNs));
    }
}
