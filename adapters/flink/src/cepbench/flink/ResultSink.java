package cepbench.flink;

import java.io.IOException;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/**
 * Puts a query's results in its table. The source sends all tables after each batch, which is too early for a
 * sink in another thread, so that one sends at each watermark.
 */
record ResultSink(int table, boolean isChainedToSource) implements Sink<Result> {
    @Override
    public SinkWriter<Result> createWriter(WriterInitContext context) {
        Pass pass = Pass.current();
        ResultTable results = pass.table(table);
        return new SinkWriter<>() {
            @Override
            public void write(Result result, Context context) throws IOException {
                results.add(result);
            }

            @Override
            public void writeWatermark(Watermark watermark) throws IOException {
                if (!isChainedToSource) {
                    pass.sendResults();
                }
            }

            @Override
            public void flush(boolean isEndOfInput) { }

            @Override
            public void close() { }
        };
    }
}
