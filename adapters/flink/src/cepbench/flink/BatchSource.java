package cepbench.flink;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** The host's batches as a Flink source. Flink's timestamps are plain numbers, and here they are nanoseconds. */
final class BatchSource implements Source<Event, NumberSequenceSplit, Collection<NumberSequenceSplit>> {
    private static final long serialVersionUID = 1L;

    /** A source must have an enumerator of splits. The reader asks for none, so any will do. */
    private final NumberSequenceSource splits = new NumberSequenceSource(0, 0);

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<Event, NumberSequenceSplit> createReader(SourceReaderContext context) {
        return new Reader();
    }

    @Override
    public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> createEnumerator(
            SplitEnumeratorContext<NumberSequenceSplit> context) {
        return splits.createEnumerator(context);
    }

    @Override
    public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> restoreEnumerator(
            SplitEnumeratorContext<NumberSequenceSplit> context, Collection<NumberSequenceSplit> checkpoint) {
        return splits.restoreEnumerator(context, checkpoint);
    }

    @Override
    public SimpleVersionedSerializer<NumberSequenceSplit> getSplitSerializer() {
        return splits.getSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<Collection<NumberSequenceSplit>> getEnumeratorCheckpointSerializer() {
        return splits.getEnumeratorCheckpointSerializer();
    }

    private static final class Reader implements SourceReader<Event, NumberSequenceSplit> {
        /** FlinkCEP queues events and timers until a watermark, so a whole batch between two would slow it. */
        private static final int EVENTS_PER_WATERMARK = 256;

        private final Pass pass = Pass.current();

        @Override
        public InputStatus pollNext(ReaderOutput<Event> output) throws IOException {
            byte[] bytes = pass.poll();
            if (bytes == null) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            if (bytes == Pass.END) {
                return InputStatus.END_OF_INPUT;
            }
            Batch batch = new Batch(bytes);
            for (long watermarkNs : batch.watermarksNs(EVENTS_PER_WATERMARK)) {
                for (int count = 0; count < EVENTS_PER_WATERMARK && batch.hasNext(); count++) {
                    Event event = batch.next();
                    output.collect(event, event.timeNs());
                }
                // An event may still come at the host's watermark, where Flink would call it late.
                if (watermarkNs > Long.MIN_VALUE) {
                    output.emitWatermark(new Watermark(watermarkNs - 1));
                }
            }
            pass.sendResults();
            return InputStatus.MORE_AVAILABLE;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return pass.whenBatchIsThere();
        }

        @Override
        public List<NumberSequenceSplit> snapshotState(long checkpoint) {
            return List.of();
        }

        @Override
        public void start() { }

        @Override
        public void addSplits(List<NumberSequenceSplit> splits) { }

        @Override
        public void notifyNoMoreSplits() { }

        @Override
        public void close() { }
    }
}
