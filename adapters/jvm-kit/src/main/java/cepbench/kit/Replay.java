package cepbench.kit;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/**
 * Measures an engine in process, for {@code adapters/in-process}. Standard input is then one recorded pass.
 * All its events are made beforehand, and its results are only counted.
 */
final class Replay {
    /** For how long to repeat the pass, or null if the program is to serve a host. */
    static final Integer SECONDS = Integer.getInteger("cepbench.replay.seconds");
    static final LongAdder RESULTS = new LongAdder();

    private static final int LEAST_PASSES = 4;

    private final List<Map.Entry<Input.Call, Stage.Task>> calls = new ArrayList<>();
    private long events;

    void add(Input.Call call, Stage.Task task, int newEvents) {
        calls.add(Map.entry(call, task));
        events += newEvents;
    }

    /** Prints a line of JSON for each pass, which is timed from its first batch to its end. */
    void run(PrintStream out) throws Exception {
        // The events are to be old, so that no timed collection copies them.
        System.gc();
        long busyNs = 0;
        for (int pass = 0; pass < LEAST_PASSES || busyNs < SECONDS * 1_000_000_000L; pass++) {
            long startNs = 0;
            long passNs = 0;
            for (Map.Entry<Input.Call, Stage.Task> call : calls) {
                call.getValue().run();
                if (call.getKey() == Input.Call.START) {
                    startNs = System.nanoTime();
                } else if (call.getKey() == Input.Call.FINISH) {
                    passNs = System.nanoTime() - startNs;
                }
            }
            if (passNs == 0) {
                throw new IllegalStateException("the recording holds no whole pass");
            }
            busyNs += passNs;
            out.printf("{\"events\": %s, \"results\": %s, \"ns\": %s}%n", events, RESULTS.sumThenReset(), passNs);
        }
    }
}
