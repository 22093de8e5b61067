package cepbench.flink.common;

import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The hand-over from the kit's thread to the job's source. */
final class Feed {
    /** Records that are ready for the job, in order, and the host's watermark after them. */
    record Batch(List<? extends Timed> records, long watermarkNs) { }

    /** Tells the source that the input has ended. */
    static final Batch END = new Batch(List.of(), 0);
    /** Tells the source to fail. */
    static final Batch FAIL = new Batch(List.of(), 0);

    /** One is being worked on, and one is ready. A longer queue would only hide a backlog. */
    private static final int MOST_BATCHES = 2;

    private final ArrayDeque<Batch> batches = new ArrayDeque<>();
    private CompletableFuture<Void> arrival = new CompletableFuture<>();

    synchronized void put(Batch batch) throws InterruptedException {
        while (batches.size() == MOST_BATCHES) {
            wait();
        }
        batches.add(batch);
        arrival.complete(null);
    }

    /** Gives the oldest batch, or null. It stays here until the source is {@link #done} with it. */
    synchronized Batch peek() {
        return batches.peek();
    }

    synchronized void done() {
        batches.remove();
        notifyAll();
    }

    synchronized CompletableFuture<Void> whenBatchIsThere() {
        if (batches.isEmpty() && arrival.isDone()) {
            arrival = new CompletableFuture<>();
        }
        return arrival;
    }

    synchronized void awaitEmpty() throws InterruptedException {
        while (!batches.isEmpty()) {
            wait();
        }
    }
}
