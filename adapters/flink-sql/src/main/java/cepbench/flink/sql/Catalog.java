package cepbench.flink.sql;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Field;
import cepbench.kit.Query;
import cepbench.kit.Source;
import cepbench.kit.StreamSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** A pass's tables and views. Each is made when it is first read. */
final class Catalog {
    private static final Schema WITH_WATERMARKS =
            Schema.newBuilder().watermark("_rowtime", "SOURCE_WATERMARK()").build();

    private record Declared(Query query, Table table, boolean hasEvents) { }

    private final DataStream<Arrival> source;
    private final List<StreamSchema> streams;
    private final StreamTableEnvironment tables;
    private final Expressions expressions;
    private final Map<Integer, Declared> queries = new HashMap<>();
    private final Set<String> made = new HashSet<>();
    private final StringBuilder newViews = new StringBuilder();

    Catalog(DataStream<Arrival> source, List<StreamSchema> streams) {
        this.source = source;
        this.streams = streams;
        tables = StreamTableEnvironment.create(source.getExecutionEnvironment());
        tables.getConfig().set("table.local-time-zone", "UTC");
        expressions = new Expressions(new UserFunctions(tables));
    }

    StreamTableEnvironment tables() {
        return tables;
    }

    Expressions expressions() {
        return expressions;
    }

    /** Lets later queries read this one. */
    void declare(Query query, Table table) {
        boolean hasEvents = query.ownText() == null && query.body() instanceof Body.Select select
                && select.branches().size() == 1 && hasEvents(select.branches().get(0).source());
        queries.put(query.id(), new Declared(query, table, hasEvents));
    }

    /** Own text may read any stream, and any earlier query. */
    void makeAll() {
        for (int stream = 0; stream < streams.size(); stream++) {
            table(stream, Clock.TRUE);
        }
        queries.values().forEach(declared -> view(declared, Clock.TRUE));
    }

    /** For a select, which needs neither order nor a clock. */
    Relation rows(Source read) {
        return relation(read, Clock.TRUE);
    }

    Relation events(Source read, Clock clock) {
        Declined.when(!hasEvents(read), "Flink SQL does not order a query's results as another must see them");
        return relation(read, clock);
    }

    /** The statements that stand for the views made since the last call, where those differ from a query's SQL. */
    String takeNewViews() {
        String statements = newViews.toString();
        newViews.setLength(0);
        return statements;
    }

    private boolean hasEvents(Source read) {
        return !read.isDerived() || queries.containsKey(read.number()) && queries.get(read.number()).hasEvents();
    }

    private Relation relation(Source read, Clock clock) {
        if (!read.isDerived()) {
            return table(read.number(), clock);
        }
        Declared declared = queries.get(read.number());
        Declined.when(declared == null, "it reads a query that was declined");
        Declined.when(declared.query().ownText() != null, "only own text can read a query that has own text");
        return view(declared, clock);
    }

    private Relation table(int stream, Clock clock) {
        List<Field> fields = streams.get(stream).fields();
        String name = Sql.safeName(streams.get(stream).name(), "_stream" + stream) + clock.tableSuffix();
        Relation relation = new Relation(name, fields, true);
        if (made.add(name)) {
            List<DataTypes.Field> columns = new ArrayList<>();
            for (Field field : fields) {
                columns.add(DataTypes.FIELD(relation.columns().get(columns.size()), UserFunctions.of(field.type())));
            }
            for (String column : List.of("_time", "_id", "_order")) {
                columns.add(DataTypes.FIELD(column, DataTypes.BIGINT()));
            }
            columns.add(DataTypes.FIELD("_rowtime", DataTypes.TIMESTAMP(3)));
            RowType type = (RowType) DataTypes.ROW(columns).getLogicalType();
            tables.createTemporaryView(Sql.quoted(name),
                    source.transform(name, InternalTypeInfo.of(type), new Route(stream, clock)).setParallelism(1),
                    WITH_WATERMARKS);
        }
        return relation;
    }

    private Relation view(Declared declared, Clock clock) {
        Query query = declared.query();
        String name = Sql.safeName(query.name(), "_query" + query.id()) + clock.tableSuffix();
        if (!made.contains(name)) {
            Table table = declared.table();
            if (declared.hasEvents()) {
                String sql = Selects.ofEvents(this, query, clock);
                newViews.append("CREATE TEMPORARY VIEW " + Sql.quoted(name) + " AS\n" + sql + ";\n\n");
                table = tables.sqlQuery(sql);
            }
            tables.createTemporaryView(Sql.quoted(name), table);
            made.add(name);
        }
        return new Relation(name, query.columns(), declared.hasEvents());
    }
}
