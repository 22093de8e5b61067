package cepbench.siddhi;

import cepbench.kit.Accepted;
import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.FixedPattern;
import cepbench.kit.Lineage;
import cepbench.kit.Query;
import cepbench.kit.Results;
import cepbench.kit.Source;
import cepbench.kit.StreamSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Translates queries, and runs them as one app. */
final class GeneratedApp extends App {
    private static final String CLOCK_NOTE = "-- On this app's clock, a millisecond is one nanosecond.\n";

    private final Results results;
    private final Lineage lineage = new Lineage();
    private final Map<Source, EventStream> streams = new HashMap<>();
    private final StringBuilder definitions = new StringBuilder();
    private final StringBuilder statements = new StringBuilder();

    GeneratedApp(List<StreamSchema> schemas, Results results) {
        super(schemas, false);
        this.results = results;
        for (int number = 0; number < raw.size(); number++) {
            streams.put(new Source(false, number), raw.get(number));
        }
    }

    @Override
    public Accepted addQuery(Query query) {
        Translation out = translate(query);
        lineage.add(query);
        clock.cover(query);

        // Trying the query alone makes a refusal its own, and not that of the whole app.
        StringBuilder alone = new StringBuilder();
        query.body().sources().stream().filter(Source::isDerived)
                .forEach(source -> alone.append(streams.get(source).definition()).append(";\n"));
        String text = out.definitions() + out.statements();
        build(alone + text).shutdown();

        definitions.append(out.definitions());
        statements.append(out.statements());
        streams.put(new Source(true, query.id()), out.output());
        if (query.emit()) {
            int at = query.columns().size();
            onEach(out.output().name(),
                    row -> results.add(query, (Long) row[at], (Long) row[at + 1], (Long) row[at + 2], row));
        }
        return new Accepted(text.contains(" millisec") ? CLOCK_NOTE + text : text, false);
    }

    @Override
    String text() {
        return definitions.toString() + statements;
    }

    private Translation translate(Query query) {
        Translation out = new Translation(query, streams);
        Body body = query.body();
        if (body instanceof Body.Select select) {
            Selects.translate(out, select);
        } else if (body instanceof Body.Window window) {
            new Windows(out, window).translate();
        } else if (body instanceof Body.Join join) {
            new Joins(out, join).translate();
        } else if (body instanceof Body.Pattern pattern) {
            new Patterns(out, FixedPattern.of(pattern)).translate();
        } else if (body instanceof Body.Ranking) {
            throw new Declined("the adapter has no translation of ORDER BY .. LIMIT");
        } else {
            throw new Declined("Siddhi has no MATCH_RECOGNIZE");
        }
        return out;
    }
}
