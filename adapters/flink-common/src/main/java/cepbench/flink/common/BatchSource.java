package cepbench.flink.common;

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

/** The host's batches as a Flink source. It keeps no offsets, since after a failure the host replays. */
final class BatchSource<T> implements Source<T, NumberSequenceSplit, Collection<NumberSequenceSplit>> {
    private static final long serialVersionUID = 1L;

    /** A source must have an enumerator of splits. The reader asks for none, so any will do. */
    private final NumberSequenceSource splits = new NumberSequenceSource(0, 0);

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<T, NumberSequenceSplit> createReader(SourceReaderContext context) {
        return new Reader<>();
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

    private static final class Reader<T> implements SourceReader<T, NumberSequenceSplit> {
        /** FlinkCEP queues events and timers until a watermark, so a whole batch between two would slow it. */
        private static final int EVENTS_PER_WATERMARK = 256;

        private final Job<?> job = Job.current();
        private final Feed feed = job.feed();

        @Override
        public void start() {
            job.sourceHasStarted();
        }

        @Override
        public InputStatus pollNext(ReaderOutput<T> output) {
            Feed.Batch batch = feed.peek();
            if (batch == null) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            if (batch == Feed.FAIL) {
                feed.done();
                throw new IllegalStateException("the host asked this task to fail");
            }
            if (batch == Feed.END) {
                job.taskTimes().sample();
                feed.done();
                return InputStatus.END_OF_INPUT;
            }
            emit(batch, output);
            job.sinks().ofThisThread().flush();
            feed.done();
            return InputStatus.MORE_AVAILABLE;
        }

        @SuppressWarnings("unchecked")
        private void emit(Feed.Batch batch, ReaderOutput<T> output) {
            int count = 0;
            for (Timed record : batch.records()) {
                if (++count % EVENTS_PER_WATERMARK == 0) {
                    promise(record.timeNs(), output);
                }
                output.collect((T) record, record.timeNs());
            }
            promise(batch.watermarkNs(), output);
        }

        /** An event may still come at this time, and Flink would call one at its watermark late. */
        private void promise(long timeNs, ReaderOutput<T> output) {
            if (timeNs > Long.MIN_VALUE) {
                output.emitWatermark(new Watermark(timeNs - 1));
            }
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return feed.whenBatchIsThere();
        }

        @Override
        public List<NumberSequenceSplit> snapshotState(long checkpoint) {
            return List.of();
        }

        @Override
        public void addSplits(List<NumberSequenceSplit> splits) { }

        @Override
        public void notifyNoMoreSplits() { }

        @Override
        public void close() { }
    }
}
