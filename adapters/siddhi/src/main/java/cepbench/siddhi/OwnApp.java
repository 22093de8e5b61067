package cepbench.siddhi;

import cepbench.kit.Accepted;
import cepbench.kit.Declined;
import cepbench.kit.Query;
import cepbench.kit.Results;
import cepbench.kit.StreamSchema;
import cepbench.kit.Type;
import io.siddhi.core.SiddhiAppRuntime;
import io.siddhi.query.api.definition.Attribute;
import io.siddhi.query.api.definition.StreamDefinition;
import io.siddhi.query.compiler.SiddhiQLLexer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;

/** Runs the text that a workload gives as {@code own.siddhi}. What it inserts into {@code Results} is the answer. */
final class OwnApp extends App {
    private static final String RESULTS = "Results";
    private static final Set<String> ANNOTATIONS = Set.of("info", "primarykey", "index");
    private static final Set<String> DEFINITIONS = Set.of("stream", "table", "window");

    private final Results results;
    private String text;

    OwnApp(List<StreamSchema> schemas, Results results) {
        super(schemas, true);
        this.results = results;
    }

    @Override
    public Accepted addQuery(Query query) {
        text = query.ownText();
        checkReach();
        clock.cover(query);
        SiddhiAppRuntime trial = build(text);
        StreamDefinition output = trial.getStreamDefinitionMap().get(RESULTS);
        trial.shutdown();
        Declined.when(output == null, "the own text inserts nothing into `" + RESULTS + "`");
        checkColumns(query, output.getAttributeList());

        List<String> names = Arrays.asList(output.getAttributeNameArray());
        int[] stamp = Stream.of(EventStream.TIME, EventStream.TRIGGER, EventStream.TARGET)
                .mapToInt(names::indexOf).toArray();
        boolean hasStamp = Arrays.stream(stamp).allMatch(place -> place >= 0);
        if (hasStamp) {
            onEach(RESULTS, row -> results.add(
                    query, number(row[stamp[0]]), number(row[stamp[1]]), number(row[stamp[2]]), row));
        } else {
            onEach(RESULTS, row -> results.add(query, 0, 0, 0, row));
        }
        return new Accepted(null, !hasStamp);
    }

    @Override
    String text() {
        return text;
    }

    /** A workload may come from a stranger, so its text gets no sources, sinks, stores, scripts or threads. */
    private void checkReach() {
        Declined.when(text.contains("${"), "own text may not use `${`, by which Siddhi reads the environment");
        SiddhiQLLexer lexer = new SiddhiQLLexer(CharStreams.fromString(text));
        lexer.removeErrorListeners();
        String before = "";
        for (Token token : lexer.getAllTokens()) {
            if (token.getChannel() == Token.DEFAULT_CHANNEL) {
                String word = token.getText().toLowerCase(Locale.ROOT);
                boolean isRefused = (before.equals("@") && !ANNOTATIONS.contains(word))
                        || (before.equals("define") && !DEFINITIONS.contains(word))
                        || (before.equals("cron") && word.equals("("));
                Declined.when(isRefused,
                        "own text may not reach outside its app, as with `" + before + " " + word + "`");
                before = word;
            }
        }
    }

    private static void checkColumns(Query query, List<Attribute> found) {
        Declined.when(found.size() < query.columns().size(),
                "`" + RESULTS + "` has " + found.size() + " columns, and the query " + query.columns().size());
        for (int place = 0; place < query.columns().size(); place++) {
            Type due = query.columns().get(place).type();
            Attribute column = found.get(place);
            boolean fits = column.getType().name().equalsIgnoreCase(Syntax.typeName(due))
                    || (due == Type.INT && column.getType() == Attribute.Type.INT);
            Declined.when(!fits, "the column `" + column.getName() + "` of the results is no " + Syntax.typeName(due));
        }
    }

    /** A null trigger says that the clock completed the result. */
    private static long number(Object value) {
        return value instanceof Number number ? number.longValue() : Results.NO_TRIGGER;
    }
}
