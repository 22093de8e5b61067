package cepbench.flink;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** The graph of a job: one source, and each query's operators and sink chained behind it. */
final class Dataflow {
    private record Route(BitSet streams, boolean isSorted) { }

    private final StreamExecutionEnvironment environment = new StreamExecutionEnvironment(Configuration.fromMap(Map.of(
            "parallelism.default", "1",
            "pipeline.max-parallelism", "1",
            "pipeline.object-reuse", "true",
            "pipeline.closure-cleaner-level", "NONE",
            "pipeline.auto-watermark-interval", "0",
            "execution.buffer-timeout.interval", "5 ms",
            "state.backend.type", "hashmap",
            "restart-strategy.type", "none")));
    private final DataStream<Event> arrivals =
            environment.fromSource(new BatchSource(), WatermarkStrategy.noWatermarks(), "host", new EventType());
    private final Map<Route, DataStream<Event>> routes = new HashMap<>();
    private DataStream<Event> sorted;

    void add(Query query, int table) throws Declined {
        Variant body = query.body();
        JsonNode parts = body.payload();
        switch (body.name()) {
            case "Select" -> {
                for (JsonNode branch : parts) {
                    select(query, branch).sinkTo(new ResultSink(table, true));
                }
            }
            case "Window" -> Windows.build(this, query, parts).sinkTo(new ResultSink(table, true));
            case "Join" -> Joins.build(this, query, parts).sinkTo(new ResultSink(table, !Joins.isByTime(parts)));
            case "Pattern" -> Patterns.build(this, query, parts).sinkTo(new ResultSink(table, true));
            default -> throw new Declined("the adapter does not know the kind of query " + body.name());
        }
    }

    JobGraph job() {
        if (routes.isEmpty()) {
            arrivals.sinkTo(new DiscardingSink<>());
        }
        return environment.getStreamGraph().getJobGraph();
    }

    /** Returns what the query sees of these streams, in arrival order or sorted. Queries share the route there. */
    DataStream<Event> events(Query query, boolean isSorted, int... streams) {
        BitSet wanted = new BitSet();
        for (int stream : streams) {
            wanted.set(stream);
        }
        DataStream<Event> events = routes.computeIfAbsent(new Route(wanted, isSorted),
                route -> (isSorted ? sorted() : arrivals).filter(event -> wanted.get(event.stream())));
        long firstNs = query.firstTimeNs();
        long lastNs = query.lastTimeNs();
        return query.seesAllTimes()
                ? events
                : events.filter(event -> event.timeNs() >= firstNs && event.timeNs() <= lastNs);
    }

    /** Returns the events of the `source` of a select or a window that pass its `filter`. */
    DataStream<Event> filtered(Query query, boolean isSorted, JsonNode body) throws Declined {
        DataStream<Event> events = events(query, isSorted, Query.stream(body.required("source")));
        Expression filter = query.nodes().get(body.required("filter"));
        return filter == Expression.TRUE ? events : events.filter(filter::holds);
    }

    private DataStream<Event> sorted() {
        if (sorted == null) {
            sorted = arrivals.transform("sort", new EventType(), new EventTimeSort());
        }
        return sorted;
    }

    private DataStream<Result> select(Query query, JsonNode branch) throws Declined {
        Expression[] items = query.nodes().getAll(branch.required("items"));
        return filtered(query, false, branch)
                .map(event -> Result.byEvent(event, event, Expression.values(items, event)), Result.TYPE);
    }
}
