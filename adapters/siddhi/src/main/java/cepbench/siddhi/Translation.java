package cepbench.siddhi;

import cepbench.kit.Expr;
import cepbench.kit.Exprs;
import cepbench.kit.Query;
import cepbench.kit.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The definitions and the Siddhi queries that one query becomes, as they are being written. */
final class Translation {
    private final Query query;
    private final Map<Source, EventStream> streams;
    private final EventStream output;
    private final StringBuilder definitions = new StringBuilder();
    private final StringBuilder statements = new StringBuilder();
    private int names;

    Translation(Query query, Map<Source, EventStream> streams) {
        this.query = query;
        this.streams = streams;
        output = EventStream.derived(query);
        define(output.definition());
    }

    EventStream stream(Source source) {
        return streams.get(source);
    }

    EventStream output() {
        return output;
    }

    String definitions() {
        return definitions.toString();
    }

    String statements() {
        return statements.toString();
    }

    /** A new name for one of the query's tables or inner streams. */
    String newName(String role) {
        return "_" + query.id() + "_" + role + names++;
    }

    void define(String definition) {
        definitions.append(definition).append(";\n");
    }

    void add(String statement) {
        statements.append(statement).append(";\n");
    }

    /** Adds a statement that runs apart for each key. {@code keys} has one for each stream, or none at all. */
    void addPartitioned(Map<Source, List<Expr>> keys, String statement) {
        List<String> parts = new ArrayList<>();
        keys.forEach((source, key) -> {
            EventStream stream = stream(source);
            if (!key.isEmpty()) {
                parts.add(Syntax.key(stream.scope("").values(key)) + " of " + Syntax.quoted(stream.name()));
            }
        });
        add(parts.isEmpty() ? statement
                : Syntax.applied("partition with ", parts) + "\nbegin\n" + statement + ";\nend");
    }

    /** A stream with a filter of these conditions, and of the query's start and stop. */
    String filtered(Source source, List<String> conditions) {
        List<String> all = new ArrayList<>(stream(source).scope("").conditions(Exprs.isSeenBy(query)));
        all.addAll(conditions);
        return Syntax.quoted(stream(source).name()) + (all.isEmpty() ? "" : "[" + String.join(" and ", all) + "]");
    }

    String filtered(Source source, Expr condition) {
        return filtered(source, stream(source).scope("").conditions(condition));
    }

    /** The columns of a result: the values, and then its time, trigger and target, each with its name. */
    List<String> columns(List<String> values, List<String> stamp) {
        List<String> names = output.attributes();
        List<String> columns = new ArrayList<>(values);
        columns.addAll(stamp);
        for (int place = 0; place < columns.size(); place++) {
            columns.set(place, columns.get(place) + " as " + names.get(place));
        }
        return columns;
    }

    /** A statement that gives results. */
    String results(String from, List<String> columns) {
        return statement(from, columns, "insert into " + output.name());
    }

    /** Likewise, where the conditions hold. They go through a stream of candidates, which this reads. */
    String resultsIf(List<String> conditions, String from, List<String> columns) {
        if (conditions.isEmpty()) {
            return results(from, columns);
        }
        String candidates = newName("Candidates");
        List<String> attributes = output.typedAttributes();
        attributes.add("_passes bool");
        define(Syntax.applied("define stream " + candidates + " ", attributes));
        add(results(candidates + "[_passes == true]", output.attributes()));
        List<String> all = new ArrayList<>(columns);
        all.add(String.join(" and ", conditions) + " as _passes");
        return statement(from, all, "insert into " + candidates);
    }

    static String statement(String from, List<String> columns, String ending) {
        return "from " + from + "\nselect " + String.join(", ", columns) + "\n" + ending;
    }
}
