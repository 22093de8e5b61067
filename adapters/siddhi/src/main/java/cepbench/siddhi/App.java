package cepbench.siddhi;

import cepbench.kit.Clock;
import cepbench.kit.Declined;
import cepbench.kit.Engine;
import cepbench.kit.Event;
import cepbench.kit.StreamSchema;
import io.siddhi.core.SiddhiAppRuntime;
import io.siddhi.core.SiddhiManager;
import io.siddhi.core.stream.input.InputHandler;
import io.siddhi.core.stream.output.StreamCallback;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One Siddhi app in playback mode, on the caller's thread. */
abstract class App implements Engine {
    /** Nothing reads this stream. Its events move the clock. */
    private static final String HEARTBEAT = "_Heartbeat";
    private static final Object[] BEAT = {true};
    private static final SiddhiManager MANAGER = manager();

    protected final List<EventStream> raw = new ArrayList<>();
    protected final Clock clock;

    private final Map<String, Consumer<Object[]>> callbacks = new LinkedHashMap<>();
    private SiddhiAppRuntime runtime;
    private InputHandler[] inputs;
    private InputHandler heartbeat;

    App(List<StreamSchema> schemas, boolean isForOwnText) {
        schemas.forEach(schema -> raw.add(EventStream.raw(raw.size(), schema, isForOwnText)));
        clock = isForOwnText ? Clock.real() : Clock.scaled();
    }

    /** All of the app but the raw streams: definitions first, and then queries. */
    abstract String text();

    /** Builds an app without starting it, and throws {@link Declined} with Siddhi's message if that fails. */
    SiddhiAppRuntime build(String text) {
        StringBuilder app = new StringBuilder("@app:playback\ndefine stream " + HEARTBEAT + " (beat bool);\n");
        raw.forEach(stream -> app.append(stream.definition()).append(";\n"));
        try {
            return MANAGER.createSiddhiAppRuntime(app + text);
        } catch (RuntimeException refusal) {
            throw new Declined("Siddhi refuses the text: "
                    + String.valueOf(refusal.getMessage()).replaceAll("\\s+", " "));
        }
    }

    void onEach(String stream, Consumer<Object[]> callback) {
        callbacks.put(stream, callback);
    }

    @Override
    public void start() {
        runtime = build(text());
        // Siddhi would log an exception in a query and go on, with results missing.
        runtime.handleRuntimeExceptionWith(failure -> {
            throw new IllegalStateException("a query failed", failure);
        });
        callbacks.forEach((stream, callback) -> runtime.addCallback(stream, new StreamCallback() {
            @Override
            public void receive(io.siddhi.core.event.Event[] events) {
                for (io.siddhi.core.event.Event event : events) {
                    callback.accept(event.getData());
                }
            }
        }));
        inputs = raw.stream().map(stream -> runtime.getInputHandler(stream.name())).toArray(InputHandler[]::new);
        heartbeat = runtime.getInputHandler(HEARTBEAT);
        runtime.start();
    }

    @Override
    public void accept(Event event) throws InterruptedException {
        inputs[event.stream()].send(clock.atEvent(event.timeNs()), event.row());
    }

    @Override
    public void advance(long watermarkNs) throws InterruptedException {
        heartbeat.send(clock.atWatermark(watermarkNs), BEAT);
    }

    @Override
    public void finish() throws InterruptedException {
        advance(Long.MAX_VALUE);
    }

    @Override
    public void close() {
        runtime.shutdown();
    }

    private static SiddhiManager manager() {
        SiddhiManager manager = new SiddhiManager();
        manager.setExtension("java", JavaFunction.class);
        manager.setExtension("bench:first", FirstOrLast.First.class);
        manager.setExtension("bench:last", FirstOrLast.Last.class);
        return manager;
    }
}
