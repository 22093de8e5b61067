package cepbench.esper;

import cepbench.kit.Declined;
import cepbench.kit.Event;
import cepbench.kit.Functions;
import cepbench.kit.JavaCalls;
import cepbench.kit.Texts;
import com.espertech.esper.common.client.EventSender;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.common.client.hook.exception.ExceptionHandler;
import com.espertech.esper.common.client.hook.exception.ExceptionHandlerFactory;
import com.espertech.esper.common.client.hook.exception.ExceptionHandlerFactoryContext;
import com.espertech.esper.common.client.util.EventUnderlyingType;
import com.espertech.esper.runtime.client.DeploymentOptions;
import com.espertech.esper.runtime.client.EPDeployException;
import com.espertech.esper.runtime.client.EPDeployment;
import com.espertech.esper.runtime.client.EPEventService;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import com.espertech.esper.runtime.client.EPUndeployException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** One Esper runtime, on the caller's thread and with the events' time as its clock. */
public final class Session {
    private static final long EARLIEST_TICK = Long.MIN_VALUE / 2;

    private final Clock clock;
    private final List<EventStream> streams;
    private final Configuration configuration;
    private final EPRuntime runtime;
    private final EPEventService events;
    private final EventSender[] senders;
    private boolean followsTime;
    private long tick = EARLIEST_TICK;

    /** What Esper takes a tick of its clock for, and how long it really is. */
    enum Clock {
        /** For generated statements, which have to be exact to the nanosecond. */
        SCALED(TimeUnit.MILLISECONDS, 1),
        /** For a workload's own text, in which a second is a second. */
        TRUE(TimeUnit.MICROSECONDS, 1000);

        private final TimeUnit unit;
        private final long tickNs;

        Clock(TimeUnit unit, long tickNs) {
            this.unit = unit;
            this.tickNs = tickNs;
        }
    }

    /** Esper would log an exception in a statement and go on, with results missing. */
    public static final class Rethrow implements ExceptionHandlerFactory {
        @Override
        public ExceptionHandler getHandler(ExceptionHandlerFactoryContext context) {
            return failure -> {
                throw new IllegalStateException("a statement failed", failure.getThrowable());
            };
        }
    }

    Session(Clock clock, List<EventStream> streams) {
        this.clock = clock;
        this.streams = streams;
        configuration = configuration();
        runtime = EPRuntimeProvider.getRuntime(clock.name(), configuration);
        events = runtime.getEventService();
        events.advanceTime(tick);
        senders = streams.stream().map(stream -> events.getEventSender(stream.name())).toArray(EventSender[]::new);
    }

    Module compile(int queryId, String text, List<Module> dependencies) {
        return Module.of(new Module.Key(List.of(clock, streams), queryId, text, dependencies), configuration);
    }

    EPDeployment deploy(Module module) {
        DeploymentOptions options = new DeploymentOptions();
        options.setDeploymentClassLoaderOption(context -> module);
        try {
            return runtime.getDeploymentService().deploy(module.compiled(), options);
        } catch (EPDeployException refusal) {
            throw new Declined("Esper cannot deploy the EPL: " + refusal.getMessage());
        }
    }

    void undeploy(EPDeployment deployment) throws EPUndeployException {
        runtime.getDeploymentService().undeploy(deployment.getDeploymentId());
    }

    /** Moving the clock costs time, so it stands still until a statement has a timer. */
    void followTime() {
        followsTime = true;
    }

    void send(Event event) {
        advance(event.timeNs());
        senders[event.stream()].sendEvent(event.row());
    }

    void advance(long timeNs) {
        if (followsTime && Math.floorDiv(timeNs, clock.tickNs) > tick) {
            tick = Math.floorDiv(timeNs, clock.tickNs);
            events.advanceTime(tick);
        }
    }

    void close() {
        runtime.destroy();
    }

    private Configuration configuration() {
        Configuration settings = new Configuration();
        for (EventStream stream : streams) {
            List<String> names = new ArrayList<>(stream.names());
            List<Object> types = new ArrayList<>();
            stream.fields().forEach(field -> types.add(JavaCalls.javaClass(field.type())));
            names.addAll(List.of(EventStream.TIME, EventStream.ID));
            types.addAll(List.of(long.class, long.class));
            settings.getCommon().addEventType(stream.name(), names.toArray(String[]::new), types.toArray());
        }
        // Esper would import all of java.lang and java.util, which can start programs and write files.
        settings.getCommon().getImports().removeIf(name -> name.startsWith("java."));
        List.of(Math.class, Functions.class, Texts.class, Spans.class).forEach(settings.getCommon()::addImport);
        settings.getCommon().getEventMeta().setDefaultEventRepresentation(EventUnderlyingType.OBJECTARRAY);
        settings.getCommon().getTimeSource().setTimeUnit(clock.unit);

        settings.getCompiler().getByteCode().setAllowSubscriber(true);
        settings.getCompiler().getByteCode().setAccessModifiersPublic();
        settings.getCompiler().getByteCode().setThreadPoolCompilerNumThreads(0);
        // A workload may come from a stranger, and its text must not bring Java source of its own.
        settings.getCompiler().getByteCode().setAllowInlinedClass(false);
        settings.getCompiler().getScripts().setEnabled(false);
        if (clock == Clock.SCALED) {
            settings.getCompiler().getExpression().setIntegerDivision(true);
        }

        // One thread sends every event, so nothing needs a lock or a latch.
        settings.getRuntime().getThreading().setInternalTimerEnabled(false);
        settings.getRuntime().getThreading().setListenerDispatchPreserveOrder(false);
        settings.getRuntime().getThreading().setInsertIntoDispatchPreserveOrder(false);
        settings.getRuntime().getExecution().setDisableLocking(true);
        settings.getRuntime().getExceptionHandling().addClass(Rethrow.class);
        return settings;
    }
}
