package cepbench.flink.sql;

import cepbench.flink.common.Job;
import cepbench.kit.Accepted;
import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Event;
import cepbench.kit.Program;
import cepbench.kit.Query;
import cepbench.kit.Results;
import cepbench.kit.StreamSchema;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.data.RowData;

/** Flink SQL as an engine. */
public final class Adapter extends Job<Arrival> {
    private static final String SUMMARY = "Apache Flink's SQL, on a local mini-cluster";
    private static final Map<String, String> OPTIONS = Map.of("sliding",
            "`range` runs SLIDING by time as a RANGE frame, which is wrong where events of one key share a time");
    private static final int MOST_REASON_CHARS = 300;

    private final List<StreamSchema> streams;
    private final boolean usesRange;
    private Catalog catalog;
    private long arrivals;

    private Adapter(List<StreamSchema> streams, Map<String, String> options, Results results) {
        super(Types.GENERIC(Arrival.class), results);
        this.streams = streams;
        usesRange = options.containsKey("sliding");
        Declined.when(usesRange && !options.get("sliding").equals("range"), "the option `sliding` can only be `range`");
    }

    public static void main(String[] arguments) {
        Program.serve(description("flink-sql", SUMMARY, OPTIONS), Adapter::new);
    }

    @Override
    protected Accepted translate(Query query) {
        if (catalog == null) {
            catalog = new Catalog(source(), streams);
        }
        try {
            return plan(query);
        } catch (Declined declined) {
            throw declined;
        } catch (RuntimeException | AssertionError refusal) {
            // Calcite reports some of its limits as failed assertions.
            throw new Declined("Flink refuses the SQL: " + reason(refusal));
        }
    }

    @Override
    protected Arrival record(Event event) {
        return Arrival.of(event, arrivals++);
    }

    private Accepted plan(Query query) {
        String sql = query.ownText() != null ? ownText(query) : generate(query);
        // This takes one query and no other statement, so no text can declare a connector or a function.
        Table table = catalog.tables().sqlQuery(sql);
        RowDelivery delivery = RowDelivery.of(query, table.getResolvedSchema());
        if (query.emit()) {
            emit(catalog.tables().<RowData>toDataStream(
                    table, table.getResolvedSchema().toSourceRowDataType().toInternal()), query, delivery);
        }
        catalog.declare(query, table);
        return new Accepted(catalog.takeNewViews() + sql, delivery.isValuesOnly());
    }

    private String ownText(Query query) {
        Declined.when(query.startNs() != null || query.stopNs() != null, "own text cannot have a `start` or a `stop`");
        catalog.makeAll();
        return query.ownText();
    }

    private String generate(Query query) {
        if (query.body() instanceof Body.Select select) {
            return Selects.sql(catalog, query, select);
        }
        if (query.body() instanceof Body.Window window) {
            return Spans.isByClock(window.span())
                    ? Windows.sql(catalog, query, window)
                    : Frames.sql(catalog, query, window, usesRange);
        }
        if (query.body() instanceof Body.Ranking ranking) {
            return Windows.sql(catalog, query, ranking);
        }
        if (query.body() instanceof Body.Join join) {
            return Joins.sql(catalog, query, join);
        }
        if (query.body() instanceof Body.RowPattern pattern) {
            return RowPatterns.sql(catalog, query, pattern);
        }
        throw new Declined("Flink SQL has only MATCH_RECOGNIZE; `flink` runs a PATTERN on FlinkCEP");
    }

    /** The outermost message has the place in the text, or else a whole plan. The innermost says what is wrong. */
    private static String reason(Throwable refusal) {
        Throwable cause = refusal;
        while (cause.getCause() != null && !String.valueOf(cause.getMessage()).contains(" line ")) {
            cause = cause.getCause();
        }
        String message = cause.getMessage() == null ? cause.toString() : cause.getMessage();
        String line = message.lines().findFirst().orElse("");
        return line.length() > MOST_REASON_CHARS ? line.substring(0, MOST_REASON_CHARS) + "..." : line;
    }
}
