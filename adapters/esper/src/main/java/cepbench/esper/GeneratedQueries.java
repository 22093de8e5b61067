package cepbench.esper;

import cepbench.kit.Accepted;
import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Query;
import cepbench.kit.Results;
import cepbench.kit.Source;
import com.espertech.esper.runtime.client.EPDeployment;
import com.espertech.esper.runtime.client.EPStatement;
import com.espertech.esper.runtime.client.EPUndeployException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Translates queries, and deploys each as a module. */
public final class GeneratedQueries {
    private static final String CLOCK_NOTE = "// On this runtime's clock, a `msec` is one nanosecond.\n";

    private final Session session;
    private final Results results;
    private final Map<Source, EventStream> streams = new HashMap<>();
    private final Map<Integer, Deployed> deployed = new HashMap<>();

    private record Deployed(Query query, Translation translation, boolean isRead, Module module,
            EPDeployment deployment) { }

    /** Takes the rows of a statement: the query's columns, and then the time, trigger and target. */
    public record Subscriber(Query query, Results results) {
        public void update(Object[] row) {
            int at = row.length - 3;
            results.add(query, (Long) row[at], (Long) row[at + 1], (Long) row[at + 2], row);
        }
    }

    GeneratedQueries(List<EventStream> raw, Results results) {
        session = new Session(Session.Clock.SCALED, raw);
        this.results = results;
        for (int number = 0; number < raw.size(); number++) {
            streams.put(new Source(false, number), raw.get(number));
        }
    }

    Session session() {
        return session;
    }

    Accepted add(Query query, boolean hasStarted) throws EPUndeployException {
        Translation translation = translate(query);
        for (Source source : query.body().sources()) {
            if (source.isDerived()) {
                makeReadable(deployed.get(source.number()), hasStarted);
            }
        }
        // A query that comes while running may be read by another that comes with it.
        boolean isRead = !query.emit() || hasStarted;
        deploy(query, translation, isRead);
        streams.put(new Source(true, query.id()), translation.output());
        if (translation.usesClock()) {
            session.followTime();
        }
        String text = translation.module(isRead);
        return new Accepted(text.contains(" msec") || translation.usesClock() ? CLOCK_NOTE + text : text, false);
    }

    /** Esper keeps a module that others read. Its filters pass no more events. */
    void remove(int id) throws EPUndeployException {
        Deployed query = deployed.get(id);
        if (!query.isRead()) {
            session.undeploy(deployed.remove(id).deployment());
        }
    }

    private Translation translate(Query query) {
        Translation out = new Translation(query, streams);
        Body body = query.body();
        if (body instanceof Body.Select select) {
            Selects.translate(out, select);
        } else if (body instanceof Body.Window window) {
            Windows.translate(out, window);
        } else if (body instanceof Body.Ranking ranking) {
            Windows.translate(out, ranking);
        } else if (body instanceof Body.Join join) {
            Joins.translate(out, join);
        } else if (body instanceof Body.Pattern pattern) {
            Patterns.translate(out, pattern);
        } else {
            RowPatterns.translate(out, (Body.RowPattern) body);
        }
        return out;
    }

    /** Deploys a query again with {@code insert into}, which loses nothing before the first event. */
    private void makeReadable(Deployed feeder, boolean hasStarted) throws EPUndeployException {
        if (!feeder.isRead()) {
            Declined.when(hasStarted, "Esper cannot add `insert into` to a statement that is running");
            session.undeploy(feeder.deployment());
            deploy(feeder.query(), feeder.translation(), true);
        }
    }

    private void deploy(Query query, Translation translation, boolean isRead) {
        List<Module> feeders = new ArrayList<>();
        for (Source source : query.body().sources()) {
            if (source.isDerived()) {
                feeders.add(deployed.get(source.number()).module());
            }
        }
        Module module = session.compile(query.id(), translation.module(isRead), feeders);
        EPDeployment deployment = session.deploy(module);
        for (EPStatement statement : deployment.getStatements()) {
            if (query.emit() && statement.getName().startsWith(Translation.RESULTS)) {
                statement.setSubscriber(new Subscriber(query, results));
            }
        }
        deployed.put(query.id(), new Deployed(query, translation, isRead, module, deployment));
    }
}
