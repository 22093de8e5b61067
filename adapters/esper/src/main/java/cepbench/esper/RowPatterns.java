package cepbench.esper;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * SQL's row patterns of a fixed length, with a variable for each row. Where the length can vary, SQL
 * waits for the match that it prefers and Esper reports the one that ends first, so those are declined.
 */
final class RowPatterns {
    private final Body.RowPattern pattern;
    private final EventStream stream;
    /** For each row of a match, the variable that it is bound to. */
    private final List<Integer> rows = new ArrayList<>();

    private RowPatterns(Body.RowPattern pattern, EventStream stream) {
        this.pattern = pattern;
        this.stream = stream;
        spellOut(pattern.pattern());
    }

    static void translate(Translation out, Body.RowPattern pattern) {
        out.requireOrder();
        out.giveOnePerEvent();
        String choice = switch (pattern.skip()) {
            case PAST_LAST_ROW -> "after match skip past last row";
            case TO_NEXT_ROW -> "after match skip to next row";
            case TO_FIRST, TO_LAST -> throw new Declined("Esper cannot skip to a variable");
        };
        new RowPatterns(pattern, out.stream(pattern.source())).add(new MatchRecognize(out, pattern.source()), choice);
    }

    private void spellOut(Body.Term term) {
        if (term instanceof Body.Term.One one) {
            Declined.when(rows.size() == Bindings.MOST_TAGS, "the pattern has too many events to spell out");
            rows.add(one.variable());
        } else if (term instanceof Body.Term.Sequence sequence) {
            sequence.parts().forEach(this::spellOut);
        } else if (term instanceof Body.Term.Repeat repeat && repeat.max() != null && repeat.max() == repeat.min()) {
            for (int turn = 0; turn < repeat.min(); turn++) {
                spellOut(repeat.term());
            }
        } else {
            throw new Declined(
                    "Esper's match_recognize reports the match that ends first, not the one that SQL prefers");
        }
    }

    private void add(MatchRecognize statement, String choice) {
        int last = rows.size() - 1;
        for (int row = 0; row <= last; row++) {
            String isWithin = pattern.withinNs() == null || row == 0
                    ? null
                    : "(%s._time - _R0._time < %s)".formatted(name(row), Epl.number(pattern.withinNs()));
            String condition = scope(row, true).write(pattern.variables().get(rows.get(row)).condition());
            statement.addVariable(name(row), "", Epl.allOf(Arrays.asList(condition, isWithin)));
        }
        Stamp stamp = Stamp.of(name(last) + ".", stream).withTarget("_R0." + stream.target());
        List<String> fields = new ArrayList<>();
        pattern.partitionBy().forEach(key -> fields.add("_R0." + stream.property(key)));
        fields.addAll(scope(last, false).writeAll(pattern.measures()));
        Scope match = leaf -> {
            int attribute = ((Expr.Current) leaf).attribute();
            return attribute == Expr.TIME ? stamp.time() : fields.get(attribute);
        };
        statement.finish(pattern.partitionBy(), choice, match.writeAll(pattern.items()), stamp,
                match.write(pattern.filter()));
    }

    /** Reads the match up to and including a row. */
    private Scope scope(int lastRow, boolean isCondition) {
        return leaf -> {
            if (leaf instanceof Expr.Row navigation) {
                return navigate(navigation, lastRow, isCondition);
            }
            if (leaf instanceof Expr.Aggregate aggregate) {
                List<String> tags = rowsOf(aggregate.atom(), lastRow).stream().map(RowPatterns::name).toList();
                return Bindings.aggregate(aggregate, tags, tag -> part -> tag + "." + Scope.of(stream).leaf(part));
            }
            if (leaf instanceof Expr.Special special && special.name().equals("Classifier")) {
                return Epl.text(pattern.variables().get(rows.get(lastRow)).name());
            }
            throw Scope.cannotRead(leaf);
        };
    }

    private String navigate(Expr.Row navigation, int lastRow, boolean isCondition) {
        List<Integer> candidates = rowsOf(navigation.variable(), lastRow);
        if (navigation.offset() >= candidates.size()) {
            return Epl.nullOf(navigation.type());
        }
        int place = navigation.isFromLast() ? candidates.size() - 1 - navigation.offset() : navigation.offset();
        int row = candidates.get(place) - navigation.back();
        String property = stream.property(navigation.attribute());
        if (row >= 0) {
            return name(row) + "." + property;
        }
        Declined.when(!isCondition, "Esper's measures cannot read rows before the match");
        return "prev(%s.%s, %d)".formatted(name(lastRow), property, lastRow - row);
    }

    /** The rows up to one that are bound to a variable, or all of them if it is null. */
    private List<Integer> rowsOf(Integer variable, int lastRow) {
        return IntStream.rangeClosed(0, lastRow).filter(row -> variable == null || variable.equals(rows.get(row)))
                .boxed().toList();
    }

    private static String name(int row) {
        return "_R" + row;
    }
}
