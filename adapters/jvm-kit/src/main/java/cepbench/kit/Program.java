package cepbench.kit;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs an {@link Engine} as a program that cepbench can measure.
 *
 * <p>The engine has a thread to itself. The main thread reads, decodes and orders events for it, and
 * a third encodes its results. Each pass reports the processor time of all three as counters.
 */
public final class Program {
    private static final int MOST_WAITING_BATCHES = 2;

    private final Description description;
    private final Engine.Factory factory;
    private final Output output = new Output();
    private final Stage engineStage = new Stage("engine", MOST_WAITING_BATCHES);

    // These belong to the main thread.
    private final Thread inputThread = Thread.currentThread();
    private final Input input = new Input();
    private ReorderBuffer reorder;
    private ReorderBuffer reorderAtCheckpoint;

    // These belong to the engine's thread.
    private Engine engine;
    private Results results;
    private Map<String, Long> cpuAtStartNs = Map.of();
    private long lastCheckpoint;

    private Program(Description description, Engine.Factory factory) {
        this.description = description;
        this.factory = factory;
    }

    /** Serves the host until it closes standard input, and then exits. */
    public static void serve(Description description, Engine.Factory factory) {
        // Whatever a library prints must stay out of the frames.
        PrintStream out = System.out;
        System.setOut(System.err);
        try {
            Program program = new Program(description, factory);
            if (Replay.SECONDS == null) {
                program.readFrames();
            } else {
                program.recording().run(out);
            }
        } catch (Throwable failure) {
            Stage.crash(failure);
        }
        System.exit(0);
    }

    /** For a failure on a thread of the engine's own. It ends the program, and tells the host why. */
    public static void crash(Throwable failure) {
        Stage.crash(failure);
    }

    private void readFrames() throws IOException {
        for (Input.Call call = input.next(); call != null; call = input.next()) {
            Stage.Task task = taskFor(call);
            engineStage.submit(task);
        }
    }

    private Replay recording() throws IOException {
        Replay replay = new Replay();
        for (Input.Call call = input.next(); call != null; call = input.next()) {
            replay.add(call, taskFor(call), call == Input.Call.PUSH ? input.batch().events().length : 0);
        }
        return replay;
    }

    /** Does the main thread's part of a call, and gives the engine's. */
    private Stage.Task taskFor(Input.Call call) {
        return switch (call) {
            case DESCRIBE -> this::describe;
            case OPEN -> {
                reorder = new ReorderBuffer();
                reorderAtCheckpoint = new ReorderBuffer();
                Json payload = input.json();
                yield () -> open(payload);
            }
            case ADD_QUERY -> {
                Json query = input.json();
                yield () -> addQuery(query);
            }
            case START -> this::start;
            case REMOVE_QUERY -> {
                int id = input.json().toInt();
                yield () -> engine.removeQuery(id);
            }
            case PUSH -> {
                Batch batch = input.batch();
                List<Event> events = reorder.release(batch);
                long watermarkNs = batch.watermarkNs();
                yield () -> push(events, watermarkNs);
            }
            case FINISH -> {
                List<Event> events = reorder.release(Batch.END);
                yield () -> finish(events);
            }
            case STATISTICS -> this::statistics;
            case SNAPSHOT, RESTORE -> throw new IllegalStateException("the kit does not ask for snapshots");
            case CHECKPOINT -> {
                reorderAtCheckpoint = reorder.copy();
                long number = input.json().toLong();
                yield () -> checkpoint(number);
            }
            case FAIL -> {
                reorder = reorderAtCheckpoint.copy();
                yield this::failAndRecover;
            }
        };
    }

    private void describe() {
        // Tests of answers set this to 0, and save most of their time.
        int warmUpMs = Integer.getInteger("cepbench.warm.up.ms", description.warmUpMs());
        List<Map<String, String>> options = description.options().entrySet().stream()
                .map(option -> Map.of("key", option.getKey(), "help", option.getValue())).toList();
        output.reply(Map.of("contract", "0.2.0", "name", description.name(), "version", description.version(),
                "summary", description.summary(), "options", options, "baseline", false,
                "warm_up_ms", warmUpMs, "threads", description.spreadsWork(),
                "state_folder", description.keepsCheckpoints()));
    }

    private void open(Json payload) throws Exception {
        if (engine != null) {
            engine.close();
            engine = null;
        }
        Map<String, String> options = new HashMap<>();
        for (List<String> option : payload.get("options").list(pair -> pair.list(Json::text))) {
            options.put(option.get(0), option.get(1));
        }
        results = new Results(output);
        lastCheckpoint = 0;
        try {
            engine = factory.open(payload.get("streams").list(QueryReader::stream), options, results);
            engine.useResources(payload.get("threads").toInt(),
                    payload.get("state_folder").optional(folder -> Path.of(folder.text())));
            output.reply(null);
        } catch (Declined declined) {
            output.reply(declined.getMessage());
        }
    }

    private void addQuery(Json query) throws Exception {
        try {
            Accepted accepted = engine.addQuery(QueryReader.query(query));
            Map<String, Object> reply = new HashMap<>();
            reply.put("translation", accepted.translation());
            reply.put("values_only", accepted.isValuesOnly());
            output.reply(reply);
        } catch (Declined declined) {
            output.reply(declined.getMessage());
        }
    }

    private void start() throws Exception {
        engine.start();
        cpuAtStartNs = cpuNs();
        output.reply(null);
    }

    private void push(List<Event> events, long watermarkNs) throws Exception {
        deliver(events);
        engine.advance(watermarkNs);
        results.flush();
    }

    private void finish(List<Event> events) throws Exception {
        deliver(events);
        engine.finish();
        results.flush();
        output.reply(null);
    }

    private void checkpoint(long number) throws Exception {
        long bytes = engine.checkpoint();
        lastCheckpoint = number;
        output.reply(Map.of("bytes", bytes));
    }

    private void failAndRecover() throws Exception {
        engine.failAndRecover();
        output.reply(Map.of("checkpoint", lastCheckpoint));
    }

    private void deliver(List<Event> events) throws Exception {
        for (Event event : events) {
            engine.accept(event);
        }
    }

    /** It gives no heap: a JVM cannot tell its live bytes without a collection. */
    private void statistics() throws Exception {
        List<List<Object>> counters = new ArrayList<>();
        if (engine != null) {
            engine.catchUp();
            engine.counters().forEach((name, value) -> counters.add(List.of(name, value)));
        }
        cpuNs().forEach((name, ns) -> counters.add(List.of(name, ns - cpuAtStartNs.getOrDefault(name, 0L))));
        output.reply(Map.of("counters", counters));
    }

    private Map<String, Long> cpuNs() {
        Map<String, Long> byThread = new LinkedHashMap<>();
        byThread.put("engine_thread_ns", engineStage.cpuNs());
        byThread.put("decoding_thread_ns", Stage.cpuNs(inputThread));
        byThread.put("encoding_thread_ns", output.cpuNs());
        return byThread;
    }
}
