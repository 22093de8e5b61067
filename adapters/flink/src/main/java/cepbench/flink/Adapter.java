package cepbench.flink;

import cepbench.flink.common.Job;
import cepbench.kit.Accepted;
import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Program;
import cepbench.kit.Query;
import cepbench.kit.Results;
import cepbench.kit.StreamSchema;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Flink's DataStream operators and FlinkCEP as an engine. */
public final class Adapter extends Job<Event> {
    private static final String SUMMARY = "Apache Flink's DataStream operators and FlinkCEP, on a local mini-cluster";

    private final Dataflow dataflow = new Dataflow(this);

    private Adapter(List<StreamSchema> streams, Map<String, String> options, Results results) {
        super(new EventType(), results);
    }

    public static void main(String[] arguments) {
        Program.serve(description("flink", SUMMARY, Map.of()), Adapter::new);
    }

    @Override
    protected Accepted translate(Query query) {
        Declined.when(query.ownText() != null, "DataStream has no query language; give the text to `flink-sql`");
        DataStream<Event> output = operators(query);
        dataflow.declare(query, output);
        if (query.emit()) {
            emit(output, query, (result, of, results) ->
                    results.add(of, result.timeNs(), result.trigger(), result.target(), result.values()));
        }
        return Accepted.PLAINLY;
    }

    private DataStream<Event> operators(Query query) {
        if (query.body() instanceof Body.Select select) {
            return Selects.build(dataflow, query, select);
        }
        if (query.body() instanceof Body.Window window) {
            return Windows.build(dataflow, query, window);
        }
        if (query.body() instanceof Body.Ranking ranking) {
            return Rankings.ofEvents(dataflow, query, ranking);
        }
        if (query.body() instanceof Body.Join join) {
            return Joins.build(dataflow, query, join);
        }
        if (query.body() instanceof Body.Pattern pattern) {
            return Patterns.build(dataflow, query, pattern);
        }
        throw new Declined("MATCH_RECOGNIZE is part of Flink's SQL; try `flink-sql`");
    }

    @Override
    protected Event record(cepbench.kit.Event raw) {
        // The kit's row ends with the time and the id, which need not be stored or sent again.
        return new Event(raw.stream(), raw.timeNs(), raw.id(), raw.id(), raw.row(), raw.row().length - 2);
    }
}
