package cepbench.flink.common;

import cepbench.kit.Accepted;
import cepbench.kit.Declined;
import cepbench.kit.Description;
import cepbench.kit.Engine;
import cepbench.kit.Event;
import cepbench.kit.Program;
import cepbench.kit.Query;
import cepbench.kit.Results;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A pass as one Flink job. Its one source has a record of type {@code T} for each event, and a subclass puts
 * each query's operators behind that.
 */
public abstract class Job<T extends Timed> implements Engine {
    private static final int WARM_UP_MS = 3_000;
    private static final int POLL_MS = 5;

    /** Flink serialises a job's functions, so they find the job here and cannot hold it. */
    private static volatile Job<?> current;

    private final TypeInformation<T> recordType;
    private final Feed feed = new Feed();
    private final Sinks sinks;
    private final TaskTimes taskTimes = new TaskTimes();
    private final Semaphore allowedStarts = new Semaphore(1);
    private final Semaphore starts = new Semaphore(0);
    private volatile Thread sourceThread;

    private List<T> records = new ArrayList<>();
    private int threads;
    private StreamExecutionEnvironment environment;
    private DataStream<T> source;
    private MiniCluster cluster;
    private JobID id;
    private CompletableFuture<JobResult> outcome;
    private volatile boolean isClosing;

    protected Job(TypeInformation<T> recordType, Results results) {
        this.recordType = recordType;
        sinks = new Sinks(results);
    }

    public static Description description(String name, String summary, Map<String, String> options) {
        String version = EnvironmentInformation.getVersion() + " on Java " + Runtime.version().feature();
        return new Description(name, version, summary, options, WARM_UP_MS, true, true);
    }

    /** Adds the query's operators, or throws {@link Declined}. */
    protected abstract Accepted translate(Query query);

    /** This runs on the kit's thread, and so is no work for Flink's. */
    protected abstract T record(Event event);

    /** All events, in order. Its parallelism is 1. */
    public final DataStream<T> source() {
        return source;
    }

    public final int threads() {
        return threads;
    }

    public final <R> void emit(DataStream<R> results, Query query, Delivery<R> delivery) {
        sinks.add(query);
        results.sinkTo(new ResultSink<>(query.id(), delivery)).setParallelism(results.getParallelism());
    }

    @Override
    public final void useResources(int threadCount, Path stateFolder) {
        threads = threadCount;
        environment = new StreamExecutionEnvironment(Settings.ofJob(threads, stateFolder));
        source = environment.fromSource(new BatchSource<T>(), WatermarkStrategy.noWatermarks(), "host", recordType)
                .setParallelism(1);
        // The source must run even if no query reads it.
        environment.addOperator(source.getTransformation());
    }

    @Override
    public final Accepted addQuery(Query query) {
        Declined.when(id != null, "a Flink job cannot take a query once it runs");
        return translate(query);
    }

    @Override
    public final void start() throws Exception {
        current = this;
        JobGraph graph = environment.getStreamGraph().getJobGraph();
        cluster = LocalCluster.fitting(threads, graph.getNumberOfVertices());
        id = graph.getJobID();
        cluster.submitJob(graph).get();
        outcome = cluster.requestJobResult(id).whenComplete((result, failure) -> {
            if (failure != null) {
                Program.crash(failure);
            } else if (!isClosing) {
                result.getSerializedThrowable().ifPresent(Program::crash);
            }
        });
        awaitRunning();
    }

    @Override
    public final void accept(Event event) {
        records.add(record(event));
    }

    @Override
    public final void advance(long watermarkNs) throws InterruptedException {
        feed.put(new Feed.Batch(records, watermarkNs));
        records = new ArrayList<>(records.size());
    }

    /** Returns when every sink has had its last result. Flink then tears the job down, off the clock. */
    @Override
    public final void finish() throws InterruptedException {
        advance(Long.MIN_VALUE);
        feed.put(Feed.END);
        feed.awaitEmpty();
        sinks.awaitFinished();
    }

    @Override
    public final void catchUp() throws InterruptedException {
        feed.awaitEmpty();
    }

    @Override
    public final Map<String, Long> counters() {
        return Map.of("flink_task_threads_ns", taskTimes.totalNs());
    }

    @Override
    public final long checkpoint() throws Exception {
        feed.awaitEmpty();
        URI folder = new org.apache.flink.core.fs.Path(cluster.triggerCheckpoint(id).get()).toUri();
        try (Stream<Path> files = Files.list(Path.of(folder))) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }

    @Override
    public final void failAndRecover() throws Exception {
        feed.awaitEmpty();
        taskTimes.totalNs();
        sinks.forgetWriters();
        allowedStarts.release();
        feed.put(Feed.FAIL);
        awaitRunning();
    }

    @Override
    public final void close() throws Exception {
        if (outcome != null) {
            isClosing = true;
            // A job that has just ended refuses this, and that is as good.
            cluster.cancelJob(id);
            outcome.get();
        }
    }

    /** A task runs once its operators have been compiled, restored and opened. */
    private void awaitRunning() throws Exception {
        starts.acquire();
        while (!areTasksRunning()) {
            Thread.sleep(POLL_MS);
        }
        taskTimes.follow(sourceThread);
    }

    private boolean areTasksRunning() throws Exception {
        for (AccessExecutionVertex task : cluster.getExecutionGraph(id).get().getAllExecutionVertices()) {
            ExecutionState state = task.getExecutionState();
            if (state != ExecutionState.RUNNING && state != ExecutionState.FINISHED) {
                return false;
            }
        }
        return true;
    }

    static Job<?> current() {
        return current;
    }

    /** The host replays only after a failure that it asked for, so any other restart would lose events. */
    final void sourceHasStarted() {
        if (!allowedStarts.tryAcquire()) {
            Program.crash(new IllegalStateException("a task of Flink's failed by itself; --verbose shows why"));
        }
        sourceThread = Thread.currentThread();
        starts.release();
    }

    final boolean isSourceThread() {
        return Thread.currentThread() == sourceThread;
    }

    final Feed feed() {
        return feed;
    }

    final Sinks sinks() {
        return sinks;
    }

    final TaskTimes taskTimes() {
        return taskTimes;
    }
}
