package cepbench.flink;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Moves Flink's timestamps and watermarks. The events keep their own times. */
final class ClockShift extends AbstractStreamOperator<Event> implements OneInputStreamOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    private final long byNs;

    private ClockShift(long byNs) {
        this.byNs = byNs;
    }

    static DataStream<Event> of(DataStream<Event> events, long byNs) {
        return Dataflow.chained(events, events.transform("shift", new EventType(), new ClockShift(byNs)));
    }

    @Override
    public void processElement(StreamRecord<Event> element) {
        output.collect(new StreamRecord<>(element.getValue(), Math.addExact(element.getTimestamp(), byNs)));
    }

    @Override
    public void processWatermark(Watermark watermark) throws Exception {
        long timeNs = watermark.getTimestamp();
        boolean isAnEnd = timeNs == Long.MAX_VALUE || timeNs == Long.MIN_VALUE;
        super.processWatermark(isAnEnd ? watermark : new Watermark(Math.addExact(timeNs, byNs)));
    }
}
