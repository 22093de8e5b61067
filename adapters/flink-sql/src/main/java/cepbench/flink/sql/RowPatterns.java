package cepbench.flink.sql;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Query;
import cepbench.kit.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Row patterns as Flink's {@code MATCH_RECOGNIZE}. */
final class RowPatterns {
    private static final Set<String> AGGREGATES = Set.of("count", "sum", "avg", "min", "max");

    private final Body.RowPattern pattern;
    private final RowSequence sequence;
    private final Expressions expressions;
    private final Relation source;

    private RowPatterns(Catalog catalog, Body.RowPattern pattern) {
        this.pattern = pattern;
        sequence = new RowSequence(pattern);
        expressions = catalog.expressions();
        source = catalog.events(pattern.source(), Clock.MILLIS);
    }

    static String sql(Catalog catalog, Query query, Body.RowPattern pattern) {
        return new RowPatterns(catalog, pattern).sql(query);
    }

    private String sql(Query query) {
        List<String> eventColumns = new ArrayList<>(List.of("*"));
        List<String> keys = new ArrayList<>();
        for (int field : pattern.partitionBy()) {
            String key = expressions.key(new Expr.Current(source.fields().get(field).type(), field), source::leaf);
            keys.add(Sql.addColumn(eventColumns, "_k", key));
        }
        List<String> matchColumns = new ArrayList<>(keys);
        List<String> measures =
                new ArrayList<>(List.of("LAST(_time) AS _end", "LAST(_id) AS _trigger", "FIRST(_id) AS _target"));
        long rowsBeforeLast = sequence.leastRowsBefore(null) - 1;
        for (Expr measure : pattern.measures()) {
            String value = expressions.sql(measure, leaf -> leaf(leaf, rowsBeforeLast));
            matchColumns.add(Sql.addColumn(measures, "_m", value));
        }
        Expressions.Leaves ofMatch = leaf -> {
            int attribute = ((Expr.Current) leaf).attribute();
            return attribute == Expr.TIME ? "_end" : matchColumns.get(attribute);
        };
        return """
                SELECT %s, _end AS _time, _trigger, _target
                FROM (SELECT %s %s) MATCH_RECOGNIZE (
                  %sORDER BY _rowtime
                  MEASURES %s
                  AFTER MATCH SKIP %s
                  PATTERN (%s)%s
                  DEFINE %s
                )%s""".formatted(expressions.columns(query, pattern.items(), ofMatch), Sql.list(eventColumns),
                source.from(query, null, expressions), Sql.partitionBy(keys), Sql.list(measures), skip(),
                sequence.elements().stream().map(this::term).collect(Collectors.joining(" ")), within(),
                sequence.elements().stream().map(this::definition).collect(Collectors.joining(",\n    ")),
                Sql.where(expressions.conditions(pattern.filter(), ofMatch)));
    }

    private String name(int variable) {
        return Sql.quoted(Sql.safeName(pattern.variables().get(variable).name(), "_v" + variable));
    }

    private String skip() {
        if (pattern.skipVariable() == null) {
            return pattern.skip() == Body.Skip.PAST_LAST_ROW ? "PAST LAST ROW" : "TO NEXT ROW";
        }
        int variable = pattern.skipVariable();
        boolean hasRow = sequence.elements().stream().anyMatch(each -> each.variable() == variable && each.min() > 0);
        Declined.when(!hasRow || sequence.leastRowsBefore(variable) == 0,
                "Flink fails if it is to skip to a match's first row, or to none");
        return (pattern.skip() == Body.Skip.TO_FIRST ? "TO FIRST " : "TO LAST ") + name(variable);
    }

    /** No loop that is left has a choice that greed would make, and Flink's reluctant ones are the simpler. */
    private String term(RowSequence.Element element) {
        String name = name(element.variable());
        if (element.isFixed()) {
            return element.min() == 1 ? name : name + "{" + element.min() + "}";
        }
        if (element.max() == null) {
            return name + "{" + element.min() + ",}?";
        }
        return element.max() == 1 ? name + "?" : name + "{" + element.min() + "," + element.max() + "}?";
    }

    /** This bounds Flink's state, in milliseconds. The conditions decide, in nanoseconds. */
    private String within() {
        return pattern.withinNs() == null ? "" : " WITHIN " + Sql.interval(Clock.MILLIS.reach(pattern.withinNs()) + 1);
    }

    private String definition(RowSequence.Element element) {
        long rowsBefore = sequence.leastRowsBefore(element.variable());
        List<String> conditions = new ArrayList<>(
                expressions.conditions(sequence.condition(element.variable()), leaf -> leaf(leaf, rowsBefore)));
        RowSequence.Element first = sequence.elements().get(0);
        if (pattern.withinNs() != null) {
            String start = first.min() > 0 ? name(first.variable()) + "._time" : "_time";
            conditions.add("_time - FIRST(" + start + ") < " + pattern.withinNs());
        }
        return name(element.variable()) + " AS " + (conditions.isEmpty() ? "TRUE" : String.join(" AND ", conditions));
    }

    /** At least {@code rowsBefore} rows of the match come before its last. */
    private String leaf(Expr leaf, long rowsBefore) {
        if (leaf instanceof Expr.Aggregate aggregate) {
            Declined.when(!AGGREGATES.contains(aggregate.function()),
                    "Flink's MATCH_RECOGNIZE has no aggregate for " + aggregate.function());
            String call = expressions.aggregate(aggregate, field -> prefix(aggregate.atom()) + source.leaf(field));
            return aggregate.type() == Type.FLOAT ? expressions.functions().finite(call) : call;
        }
        if (!(leaf instanceof Expr.Row row)) {
            throw new Declined("Flink's MATCH_RECOGNIZE has neither CLASSIFIER() nor MATCH_NUMBER()");
        }
        long offset = row.offset() + row.back();
        Declined.when(row.back() > 0 && (row.variable() != null || !row.isFromLast() || offset > rowsBefore),
                "Flink has no PREV, and LAST can stand for it only within the match");
        String column = prefix(row.variable()) + source.column(row.attribute());
        return (row.isFromLast() ? "LAST(" : "FIRST(") + column + ", " + offset + ")";
    }

    private String prefix(Integer variable) {
        return variable == null ? "" : name(variable) + ".";
    }
}
