package cepbench.flink.common;

import cepbench.kit.Query;
import cepbench.kit.Results;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/** Hands a query's results to the kit, which encodes them on another thread. */
record ResultSink<R>(int queryId, Delivery<R> delivery) implements Sink<R> {
    /** The source flushes its own thread's results after each batch. Other tasks see no batches, and use a timer. */
    private static final int FLUSH_AFTER_MS = 1;

    @Override
    public SinkWriter<R> createWriter(WriterInitContext context) {
        return new Writer<>(this, context.getProcessingTimeService());
    }

    private static final class Writer<R> implements SinkWriter<R> {
        private final Job<?> job = Job.current();
        private final Results results = job.sinks().ofThisThread();
        private final Query query;
        private final Delivery<R> delivery;
        private final ProcessingTimeService timers;
        private boolean isFlushDue;

        Writer(ResultSink<R> sink, ProcessingTimeService timers) {
            query = job.sinks().query(sink.queryId());
            delivery = sink.delivery();
            this.timers = timers;
            job.sinks().opened(this);
        }

        @Override
        public void write(R record, Context context) {
            delivery.deliver(record, query, results);
            if (!isFlushDue && !job.isSourceThread()) {
                isFlushDue = true;
                timers.registerTimer(timers.getCurrentProcessingTime() + FLUSH_AFTER_MS, now -> {
                    isFlushDue = false;
                    results.flush();
                });
            }
        }

        /** Flink calls this before it passes a checkpoint's barrier, and at the end. */
        @Override
        public void flush(boolean isEndOfInput) {
            results.flush();
            if (isEndOfInput) {
                job.taskTimes().sample();
                job.sinks().finished(this);
            }
        }

        @Override
        public void close() { }
    }
}
