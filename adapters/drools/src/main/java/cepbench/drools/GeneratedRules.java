package cepbench.drools;

import cepbench.kit.Accepted;
import cepbench.kit.Body;
import cepbench.kit.Clock;
import cepbench.kit.Declined;
import cepbench.kit.Event;
import cepbench.kit.FixedPattern;
import cepbench.kit.Lineage;
import cepbench.kit.Query;
import cepbench.kit.Results;
import cepbench.kit.Source;
import cepbench.kit.StreamSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Translates queries, and runs them as one rule base. An event stays in the session only while the rules
 * fire, and a rule that needs it later keeps it in a fact of its own.
 */
public final class GeneratedRules extends Session {
    private static final String HEADER = "import " + Edge.class.getName() + ";\n"
            + "import accumulate " + Edge.First.class.getName() + " earliest;\n"
            + "import accumulate " + Edge.Last.class.getName() + " latest;\n"
            + "global " + GeneratedRules.class.getName() + " results;\n";
    private static final String CLOCK_NOTE = "// On this session's clock, a millisecond is one nanosecond.\n";

    private final Results results;
    private final Lineage lineage = new Lineage();
    private final List<FactType> raw = new ArrayList<>();
    private final Map<Source, FactType> streams = new HashMap<>();
    private final Map<Integer, Query> queries = new HashMap<>();
    private final Set<Source> read = new HashSet<>();
    private final Map<Object, String> sharedNames = new HashMap<>();
    /** Queries that need the same type or rule write the same text, and so share it. */
    private final Set<String> parts = new LinkedHashSet<>();

    GeneratedRules(List<StreamSchema> schemas, Results results) {
        super(Clock.scaled());
        this.results = results;
        for (StreamSchema schema : schemas) {
            FactType type = FactType.raw(raw.size(), schema);
            streams.put(new Source(false, raw.size()), type);
            raw.add(type);
            parts.add(type.declaration(""));
        }
    }

    /** For the rules: passes on a result, and says whether another query reads it. */
    public boolean add(int query, long timeNs, long trigger, long target, Object[] values) {
        results.add(queries.get(query), timeNs, trigger, target, values);
        return !read.isEmpty() && read.contains(new Source(true, query));
    }

    @Override
    public Accepted addQuery(Query query) {
        Translation out = translate(query);
        lineage.add(query);
        clock.cover(query);
        parts.addAll(out.parts());
        queries.put(query.id(), query);
        streams.put(new Source(true, query.id()), out.output());
        query.body().sources().stream().filter(Source::isDerived).forEach(read::add);
        return new Accepted((clock.isNeeded() ? CLOCK_NOTE : "") + String.join("", out.parts()), false);
    }

    @Override
    public void start() {
        open(RuleBase.of(HEADER + String.join("", parts), raw), this);
    }

    @Override
    public void accept(Event event) {
        session.delete(send(event, clock.isNeeded()));
    }

    private Translation translate(Query query) {
        Translation out = new Translation(query, streams, sharedNames);
        Body body = query.body();
        if (body instanceof Body.Select select) {
            Selects.translate(out, select);
        } else if (body instanceof Body.Window window) {
            new Windows(out, window).translate();
        } else if (body instanceof Body.Join join && join.within() == null) {
            Lookups.translate(out, join);
        } else if (body instanceof Body.Join join) {
            new Joins(out, join).translate();
        } else if (body instanceof Body.Pattern pattern) {
            new Patterns(out, FixedPattern.of(pattern)).translate();
        } else if (body instanceof Body.Ranking) {
            throw new Declined("Drools has nothing that sorts, for ORDER BY .. LIMIT");
        } else {
            throw new Declined("Drools has no MATCH_RECOGNIZE");
        }
        return out;
    }
}
