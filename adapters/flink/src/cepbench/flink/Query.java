package cepbench.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** A query as the host sent it, with its expressions compiled. */
final class Query {
    private final JsonNode json;
    private final Nodes nodes;

    Query(JsonNode json) throws Declined {
        this.json = json;
        nodes = new Nodes(json.required("nodes"));
    }

    /** Returns the number of the raw stream that a `source` names. */
    static int stream(JsonNode source) throws Declined {
        Variant variant = Variant.of(source);
        Declined.when(!variant.is("Raw"), "Flink does not order one query's results as another must see them");
        return variant.payload().intValue();
    }

    int id() {
        return json.required("id").intValue();
    }

    boolean emits() {
        return json.required("emit").booleanValue();
    }

    boolean seesAllTimes() {
        return !json.hasNonNull("start") && !json.hasNonNull("stop");
    }

    long firstTimeNs() {
        return json.required("start").asLong(Long.MIN_VALUE);
    }

    long lastTimeNs() {
        return json.hasNonNull("stop") ? json.get("stop").longValue() - 1 : Long.MAX_VALUE;
    }

    Variant body() {
        return Variant.of(json.required("body"));
    }

    Nodes nodes() {
        return nodes;
    }

    ValueType[] columnTypes() {
        List<ValueType> types = new ArrayList<>();
        for (JsonNode column : json.required("columns")) {
            types.add(ValueType.valueOf(column.required("value_type").textValue().toUpperCase(Locale.ROOT)));
        }
        return types.toArray(ValueType[]::new);
    }

    Aggregate[] aggregates() {
        List<Aggregate> aggregates = new ArrayList<>();
        for (JsonNode aggregate : json.required("aggregates")) {
            aggregates.add(new Aggregate(Aggregate.Function.named(aggregate.required("function").textValue()),
                    nodes.get(aggregate.required("argument")), aggregate.required("atom").asInt(-1)));
        }
        return aggregates.toArray(Aggregate[]::new);
    }
}
