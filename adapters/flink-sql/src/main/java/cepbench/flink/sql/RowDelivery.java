package cepbench.flink.sql;

import cepbench.flink.common.Delivery;
import cepbench.kit.Declined;
import cepbench.kit.Query;
import cepbench.kit.Results;
import cepbench.kit.Type;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Takes the values out of a result's row, which Flink will use again.
 *
 * @param lineage reads the time, the trigger and the target, or is empty
 */
record RowDelivery(RowData.FieldGetter[] columns, RowData.FieldGetter[] lineage) implements Delivery<RowData> {
    private static final List<String> LINEAGE = List.of("_time", "_trigger", "_target");

    static RowDelivery of(Query query, ResolvedSchema schema) {
        List<String> names = schema.getColumnNames();
        Declined.when(names.size() < query.columns().size(),
                "the text gives " + names.size() + " columns, and the query has " + query.columns().size());
        RowData.FieldGetter[] columns = new RowData.FieldGetter[query.columns().size()];
        for (int place = 0; place < columns.length; place++) {
            columns[place] = getter(schema, place, query.columns().get(place).type());
        }
        List<RowData.FieldGetter> lineage = new ArrayList<>();
        if (names.containsAll(LINEAGE)) {
            LINEAGE.forEach(name -> lineage.add(getter(schema, names.indexOf(name), Type.INT)));
        }
        return new RowDelivery(columns, lineage.toArray(RowData.FieldGetter[]::new));
    }

    boolean isValuesOnly() {
        return lineage.length == 0;
    }

    @Override
    public void deliver(RowData row, Query query, Results results) {
        Object[] values = new Object[columns.length];
        for (int place = 0; place < values.length; place++) {
            values[place] = plain(columns[place].getFieldOrNull(row));
        }
        if (isValuesOnly()) {
            results.add(query, 0, Results.NO_TRIGGER, 0, values);
        } else {
            results.add(query, number(row, 0), number(row, 1), number(row, 2), values);
        }
    }

    /** A null trigger is the clock's. */
    private long number(RowData row, int place) {
        Object value = plain(lineage[place].getFieldOrNull(row));
        return value instanceof Number number ? number.longValue() : Results.NO_TRIGGER;
    }

    private static Object plain(Object value) {
        if (value instanceof StringData text) {
            return text.toString();
        }
        return value instanceof DecimalData decimal ? decimal.toBigDecimal() : value;
    }

    private static RowData.FieldGetter getter(ResolvedSchema schema, int place, Type wanted) {
        LogicalType given = schema.getColumnDataTypes().get(place).getLogicalType();
        boolean fits = switch (wanted) {
            case INT -> given.is(LogicalTypeFamily.INTEGER_NUMERIC);
            case FLOAT -> given.is(LogicalTypeFamily.NUMERIC);
            case TEXT -> given.is(LogicalTypeFamily.CHARACTER_STRING);
            case BOOLEAN -> given.is(LogicalTypeRoot.BOOLEAN);
        };
        Declined.when(!fits,
                "column %d of the SQL is %s, where %s is due".formatted(place + 1, given, Sql.type(wanted)));
        return RowData.createFieldGetter(given.copy(true), place);
    }
}
