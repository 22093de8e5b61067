package cepbench.flink.sql;

import cepbench.kit.Expr;
import cepbench.kit.Field;
import cepbench.kit.Query;
import java.util.ArrayList;
import java.util.List;

/**
 * A table or a view.
 *
 * @param hasEvents whether each row stands for one raw event, and has its {@code _id}, {@code _order} and
 *     {@code _rowtime}. Otherwise it has {@code _trigger} and {@code _target}
 */
record Relation(String name, List<Field> fields, List<String> columns, boolean hasEvents) {
    Relation(String name, List<Field> fields, boolean hasEvents) {
        this(name, fields, Sql.columnNames(fields), hasEvents);
    }

    String column(int attribute) {
        return attribute == Expr.TIME ? "_time" : Sql.quoted(columns.get(attribute));
    }

    /** For expressions whose leaves all read the event in hand. */
    String leaf(Expr leaf) {
        return column(((Expr.Current) leaf).attribute());
    }

    /** A FROM clause and perhaps a WHERE clause, for the rows that the query sees and that pass the filter. */
    String from(Query query, Expr filter, Expressions expressions) {
        List<String> conditions = new ArrayList<>();
        if (query.startNs() != null) {
            conditions.add("_time >= " + query.startNs());
        }
        if (query.stopNs() != null) {
            conditions.add("_time < " + query.stopNs());
        }
        conditions.addAll(expressions.conditions(filter, this::leaf));
        return "FROM " + Sql.quoted(name) + Sql.where(conditions);
    }
}
