package cepbench.flink;

import java.util.PriorityQueue;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Holds events until the watermark passes them, for the operators that take arrival order for event order. */
final class EventTimeSort extends AbstractStreamOperator<Event> implements OneInputStreamOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    private final PriorityQueue<Event> waiting = new PriorityQueue<>();

    @Override
    public void processElement(StreamRecord<Event> element) {
        waiting.add(element.getValue());
    }

    @Override
    public void processWatermark(Watermark watermark) throws Exception {
        while (!waiting.isEmpty() && waiting.peek().timeNs() <= watermark.getTimestamp()) {
            Event event = waiting.poll();
            output.collect(new StreamRecord<>(event, event.timeNs()));
        }
        super.processWatermark(watermark);
    }
}
