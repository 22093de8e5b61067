package cepbench.esper;

import cepbench.kit.Source;
import java.util.ArrayList;
import java.util.List;

/** A statement with a {@code match_recognize} clause, as it is being written. */
final class MatchRecognize {
    private final Translation out;
    private final Source source;
    private final List<String> measures = new ArrayList<>();
    private final List<String> variables = new ArrayList<>();
    private final List<String> definitions = new ArrayList<>();

    MatchRecognize(Translation out, Source source) {
        this.out = out;
        this.source = source;
    }

    /** Adds the pattern's next variable. Its condition may be null. */
    void addVariable(String name, String quantifier, String condition) {
        variables.add(name + quantifier);
        if (condition != null) {
            definitions.add(name + " as " + condition);
        }
    }

    /** Adds the statement. {@code choice} says which matches count, and {@code filter} may be null. */
    void finish(List<Integer> partitionBy, String choice, List<String> values, Stamp stamp, String filter) {
        EventStream stream = out.stream(source);
        List<String> keys = partitionBy.stream().map(key -> Operators.asKey(stream.property(key), stream.type(key)))
                .toList();
        List<String> columns = values.stream().map(this::measure).toList();
        Stamp measured = new Stamp(measure(stamp.time()), measure(stamp.trigger()), measure(stamp.target()));
        String passes = filter == null ? null : measure(filter);
        String from = out.filtered(source) + " match_recognize ("
                + Epl.clause("  partition by", String.join(", ", keys))
                + Epl.clause("  measures", String.join(", ", measures)) + "\n  " + choice
                + "\n  pattern (" + String.join(" ", variables) + ")"
                + Epl.clause("  define", String.join(",\n    ", definitions)) + ")";
        if (passes == null) {
            out.addResults(null, columns, measured, from);
        } else {
            out.addResultsIf(passes, columns, measured, from);
        }
    }

    private String measure(String value) {
        String name = "_m" + measures.size();
        measures.add(value + " as " + name);
        return name;
    }
}
