package cepbench.esper;

import cepbench.kit.Accepted;
import cepbench.kit.Description;
import cepbench.kit.Engine;
import cepbench.kit.Event;
import cepbench.kit.Program;
import cepbench.kit.Query;
import cepbench.kit.Results;
import cepbench.kit.StreamSchema;
import com.espertech.esper.runtime.client.EPUndeployException;
import com.espertech.esper.runtime.client.util.RuntimeVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Esper as an engine. Generated statements and a workload's own need different clocks, so each has a runtime. */
public final class Adapter implements Engine {
    private static final int WARM_UP_MS = 2_000;
    /** Esper looks one tick past its clock, and the top rows of a span come one tick after it. */
    private static final long END_OF_TIME_NS = Long.MAX_VALUE - 2;

    private final List<EventStream> streams = new ArrayList<>();
    private final Results results;
    private final List<Session> sessions = new ArrayList<>();
    private GeneratedQueries generated;
    private OwnQueries own;
    private boolean hasStarted;

    private Adapter(List<StreamSchema> schemas, Map<String, String> options, Results results) {
        schemas.forEach(schema -> streams.add(EventStream.raw(streams.size(), schema)));
        this.results = results;
    }

    public static void main(String[] arguments) {
        String version = RuntimeVersion.RUNTIME_VERSION + " on Java " + Runtime.version().feature();
        Program.serve(new Description("esper", version, "Esper's EPL, on one thread", Map.of(), WARM_UP_MS),
                Adapter::new);
    }

    @Override
    public Accepted addQuery(Query query) throws EPUndeployException {
        if (query.ownText() != null) {
            if (own == null) {
                own = new OwnQueries(streams, results);
                sessions.add(own.session());
            }
            return own.add(query);
        }
        if (generated == null) {
            generated = new GeneratedQueries(streams, results);
            sessions.add(generated.session());
        }
        return generated.add(query, hasStarted);
    }

    @Override
    public void start() {
        hasStarted = true;
    }

    @Override
    public void removeQuery(int id) throws EPUndeployException {
        generated.remove(id);
    }

    @Override
    public void accept(Event event) {
        for (Session session : sessions) {
            session.send(event);
        }
    }

    @Override
    public void advance(long watermarkNs) {
        sessions.forEach(session -> session.advance(Math.min(watermarkNs, END_OF_TIME_NS)));
    }

    @Override
    public void finish() {
        advance(END_OF_TIME_NS);
        sessions.forEach(session -> session.advance(END_OF_TIME_NS + 1));
    }

    @Override
    public void close() {
        sessions.forEach(Session::close);
    }
}
