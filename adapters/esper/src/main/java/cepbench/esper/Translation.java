package cepbench.esper;

import cepbench.kit.Declined;
import cepbench.kit.Query;
import cepbench.kit.Source;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The statements that one query becomes, as they are being written. */
final class Translation {
    /** Starts the name of each statement whose rows are the query's results. */
    static final String RESULTS = "results";

    private final Query query;
    private final Map<Source, EventStream> streams;
    private final List<Statement> statements = new ArrayList<>();
    private boolean usesClock;
    private boolean isOnePerEvent;

    /** {@code context} may be null. */
    private record Statement(String context, String text, boolean givesResults) { }

    Translation(Query query, Map<Source, EventStream> streams) {
        this.query = query;
        this.streams = streams;
    }

    EventStream stream(Source source) {
        Declined.when(!streams.containsKey(source), "only a query with text of its own can read another that has");
        return streams.get(source);
    }

    /** A name for one of the query's contexts or inner streams. */
    String name(String role) {
        return "_" + role + "_" + query.id();
    }

    /** A stream with its filter: the conditions that are not null, and the query's start and stop. */
    String filtered(Source source, String... conditions) {
        List<String> all = new ArrayList<>(Arrays.asList(conditions));
        // Times are too large for Esper's index of ranges, and `coalesce` keeps them out of it.
        if (query.startNs() != null) {
            all.add("coalesce(_time >= " + Epl.number(query.startNs()) + ", false)");
        }
        if (query.stopNs() != null) {
            all.add("coalesce(_time < " + Epl.number(query.stopNs()) + ", false)");
        }
        String filter = Epl.allOf(all);
        return Epl.quoted(stream(source).name()) + (filter == null ? "" : "(" + filter + ")");
    }

    /** Declines unless Esper gives the query its events in the language's order. */
    void requireOrder() {
        Set<Integer> roots = new HashSet<>();
        for (Source source : query.body().sources()) {
            Declined.when(!stream(source).isOnePerEvent(),
                    "Esper has an order of its own for the results that one event, or the clock, completes");
            for (int root : stream(source).roots()) {
                Declined.when(!roots.add(root), "Esper has an order of its own for events that come from one event");
            }
        }
    }

    void useClock() {
        usesClock = true;
    }

    boolean usesClock() {
        return usesClock;
    }

    /** Says that each event that the query reads gives at most one result, and the clock none. */
    void giveOnePerEvent() {
        isOnePerEvent = true;
    }

    void add(String statement) {
        statements.add(new Statement(null, statement, false));
    }

    /** Adds a statement that gives results. {@code from} is all that follows that word. */
    void addResults(String context, List<String> values, Stamp stamp, String from) {
        statements.add(new Statement(context, select(values, stamp) + "\nfrom " + from, true));
    }

    /** Likewise, with a condition that Esper allows among the columns but in no clause. */
    void addResultsIf(String condition, List<String> values, Stamp stamp, String from) {
        String candidates = addCandidates(null, values, stamp, List.of(condition + " as _passes"), from);
        addResultsFromCandidates(null, candidates + "(_passes)");
    }

    /** Adds a statement whose rows may become results, with further columns to choose by. Gives their stream. */
    String addCandidates(String context, List<String> values, Stamp stamp, List<String> further, String from) {
        String candidates = name("Candidates");
        String select = select(values, stamp) + ",\n  " + String.join(", ", further);
        statements.add(new Statement(context, "insert into " + candidates + "\n" + select + "\nfrom " + from, false));
        return candidates;
    }

    void addResultsFromCandidates(String context, String from) {
        addResults(context, output().names().stream().map(Epl::quoted).toList(), Stamp.of("", output()), from);
    }

    /** The stream of the query's results. */
    EventStream output() {
        Set<Integer> roots = new HashSet<>();
        boolean readsOnePerEvent = true;
        for (Source source : query.body().sources()) {
            roots.addAll(stream(source).roots());
            readsOnePerEvent &= stream(source).isOnePerEvent();
        }
        return EventStream.derived(query, roots, isOnePerEvent && readsOnePerEvent);
    }

    /** Making an event of each result costs time, so the module does that only for a query that is read. */
    String module(boolean isRead) {
        EventStream output = output();
        StringBuilder text = new StringBuilder();
        if (isRead) {
            text.append(schema(output)).append(";\n");
        }
        for (int place = 0; place < statements.size(); place++) {
            Statement statement = statements.get(place);
            if (statement.givesResults()) {
                text.append("@name('").append(RESULTS).append(place).append("')\n");
            }
            if (statement.context() != null) {
                text.append("context ").append(statement.context()).append('\n');
            }
            if (statement.givesResults() && isRead) {
                text.append("insert into ").append(output.name()).append('\n');
            }
            text.append(statement.text()).append(";\n");
        }
        return text.toString();
    }

    private String select(List<String> values, Stamp stamp) {
        List<String> names = Epl.fieldNames(query.columns());
        List<String> columns = new ArrayList<>();
        for (int place = 0; place < values.size(); place++) {
            columns.add(values.get(place) + " as " + Epl.quoted(names.get(place)));
        }
        return "select " + String.join(", ", columns) + ",\n  " + stamp.time() + " as " + EventStream.TIME
                + ", " + stamp.trigger() + " as " + EventStream.TRIGGER
                + ", " + stamp.target() + " as " + EventStream.TARGET;
    }

    private static String schema(EventStream stream) {
        List<String> properties = new ArrayList<>();
        for (int place = 0; place < stream.fields().size(); place++) {
            properties.add(stream.property(place) + " " + Epl.typeName(stream.type(place)));
        }
        for (String name : List.of(EventStream.TIME, EventStream.TRIGGER, EventStream.TARGET)) {
            properties.add(name + " long");
        }
        return Operators.applied("create objectarray schema " + stream.name(), properties);
    }
}
