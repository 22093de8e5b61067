package cepbench.flink;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.runtime.jobmaster.JobResult;

/** One job, and the hand-over between the thread that reads the pipe and the job's source and sinks. */
final class Pass {
    /** Stands in the queue for the end of input. */
    static final byte[] END = new byte[0];

    /** Enough to read the next batch while one is processed. A longer queue would only hide a backlog. */
    private static final int QUEUED_BATCHES = 2;

    /** Flink serialises a job's functions, so they find the pass here and cannot hold it. */
    private static volatile Pass current;

    private final Pipe pipe;
    private final Dataflow dataflow = new Dataflow();
    private final List<ResultTable> tables = new ArrayList<>();
    private final BlockingQueue<byte[]> batches = new ArrayBlockingQueue<>(QUEUED_BATCHES);
    private final CompletableFuture<Void> running = new CompletableFuture<>();
    private CompletableFuture<Void> arrival = new CompletableFuture<>();
    private CompletableFuture<JobResult> job;
    private boolean isStarted;

    private Pass(Pipe pipe) {
        this.pipe = pipe;
    }

    static Pass open(Pipe pipe) {
        current = new Pass(pipe);
        return current;
    }

    static Pass current() {
        return current;
    }

    void add(Query query) throws Declined {
        Declined.when(isStarted, "a Flink job cannot take a query once it runs");
        if (query.emits()) {
            dataflow.add(query, tables.size());
            tables.add(new ResultTable(pipe, query.id(), query.columnTypes()));
        }
    }

    /** Returns once every operator of the source's chain is open. */
    void start(LocalCluster cluster) throws Exception {
        isStarted = true;
        job = cluster.submit(dataflow.job());
        job = job.whenComplete((result, failure) -> {
            if (failure != null) {
                Adapter.crash(failure);
            }
            result.getSerializedThrowable().ifPresent(Adapter::crash);
        });
        running.get();
    }

    void push(byte[] batch) throws InterruptedException {
        batches.put(batch);
        CompletableFuture<Void> awaited;
        synchronized (this) {
            awaited = arrival;
            arrival = new CompletableFuture<>();
        }
        awaited.complete(null);
    }

    void finish() throws Exception {
        push(END);
        job.get();
        job = null;
        sendResults();
    }

    /** Ends a job that the host has left, and drops its results. */
    void abandon() throws Exception {
        if (job != null) {
            tables.forEach(ResultTable::mute);
            finish();
        }
    }

    /** Returns the next batch, {@link #END}, or null if none has come. */
    byte[] poll() {
        running.complete(null);
        return batches.poll();
    }

    synchronized CompletableFuture<Void> whenBatchIsThere() {
        return batches.isEmpty() ? arrival : CompletableFuture.completedFuture(null);
    }

    ResultTable table(int place) {
        return tables.get(place);
    }

    void sendResults() throws IOException {
        for (ResultTable table : tables) {
            table.send();
        }
        pipe.flush();
    }
}
