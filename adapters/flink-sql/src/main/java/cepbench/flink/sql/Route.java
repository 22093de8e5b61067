package cepbench.flink.sql;

import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** Picks one stream's rows from the source, and puts them and the watermarks on a clock. */
final class Route extends AbstractStreamOperator<RowData> implements OneInputStreamOperator<Arrival, RowData> {
    private static final long serialVersionUID = 1L;

    private final int stream;
    private final Clock clock;
    private long lastWatermark = Long.MIN_VALUE;

    Route(int stream, Clock clock) {
        this.stream = stream;
        this.clock = clock;
    }

    @Override
    public void processElement(StreamRecord<Arrival> element) {
        Arrival arrival = element.getValue();
        if (arrival.stream() == stream) {
            output.collect(new StreamRecord<>(clock == Clock.TRUE ? arrival.row() : onClock(arrival)));
        }
    }

    @Override
    public void processWatermark(Watermark watermark) throws Exception {
        long ticks = clock.watermark(watermark.getTimestamp());
        if (ticks > lastWatermark) {
            lastWatermark = ticks;
            super.processWatermark(new Watermark(ticks));
        }
    }

    private RowData onClock(Arrival arrival) {
        GenericRowData row = new GenericRowData(arrival.row().getArity());
        int last = row.getArity() - 1;
        for (int field = 0; field < last; field++) {
            row.setField(field, arrival.row().getField(field));
        }
        row.setField(last, clock.rowtime(arrival.timeNs()));
        return row;
    }
}
