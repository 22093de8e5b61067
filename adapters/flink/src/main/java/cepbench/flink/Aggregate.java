package cepbench.flink;

import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Functions;
import cepbench.kit.Operations;
import cepbench.kit.Type;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;

/** An aggregate of a window, or of the events bound to a pattern's atom. It takes events in their order. */
record Aggregate(Function function, Expression[] arguments, Expression filter, boolean isInt) implements Serializable {
    enum Function {
        COUNT, COUNT_DISTINCT, SUM, AVG, MIN, MAX, FIRST, LAST, MIN_BY, MAX_BY,
        VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP, MEDIAN, PERCENTILE, EMA
    }

    /** The running value. It holds only data, since it is part of a checkpoint. */
    static final class Tally {
        private long count;
        private Object kept;
        private Object keptBy;
        private Sum sum;
        private double mean;
        private double squares;
        private Collection<Object> values;
    }

    static Aggregate of(Expr.Aggregate written, Expressions expressions) {
        String name = written.function().toUpperCase(Locale.ROOT);
        Function function = Arrays.stream(Function.values()).filter(each -> each.name().equals(name)).findAny()
                .orElseThrow(() -> new Declined("the adapter does not know the aggregate " + written.function()));
        Expression[] arguments = written.arguments().isEmpty()
                ? new Expression[] {Expression.TRUE}
                : expressions.of(written.arguments());
        return new Aggregate(function, arguments, expressions.of(written.filter()), written.type() == Type.INT);
    }

    Tally start() {
        Tally tally = new Tally();
        switch (function) {
            case COUNT_DISTINCT -> tally.values = new HashSet<>();
            case MEDIAN, PERCENTILE -> tally.values = new ArrayList<>();
            case SUM, AVG -> tally.sum = new Sum();
            default -> { }
        }
        return tally;
    }

    Object over(Iterable<Event> events) {
        Tally tally = start();
        events.forEach(event -> add(tally, event));
        return value(tally);
    }

    void add(Tally tally, Event event) {
        boolean isBy = function == Function.MIN_BY || function == Function.MAX_BY;
        Object value = filter.holds(event) ? arguments[isBy ? 1 : 0].value(event) : null;
        if (value == null) {
            return;
        }
        boolean isFirst = tally.count++ == 0;
        switch (function) {
            case COUNT_DISTINCT, MEDIAN, PERCENTILE -> tally.values.add(Operations.asKey(value));
            case SUM, AVG -> tally.sum.add((Number) value);
            case MIN, MAX, MIN_BY, MAX_BY -> {
                int direction = function == Function.MIN || function == Function.MIN_BY ? 1 : -1;
                if (isFirst || direction * Values.compare(value, tally.keptBy) < 0) {
                    tally.keptBy = value;
                    tally.kept = isBy ? arguments[0].value(event) : value;
                }
            }
            case FIRST -> tally.kept = isFirst ? value : tally.kept;
            case LAST -> tally.kept = value;
            case VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP -> {
                // Welford's method.
                double distance = (Double) value - tally.mean;
                tally.mean += distance / tally.count;
                tally.squares += distance * ((Double) value - tally.mean);
            }
            case EMA -> {
                double weight = isFirst ? 1 : (Double) arguments[1].value(event);
                tally.mean = weight * (Double) value + (1 - weight) * tally.mean;
            }
            default -> { }
        }
    }

    Object value(Tally tally) {
        if (tally.count == 0 && function != Function.COUNT && function != Function.COUNT_DISTINCT) {
            return null;
        }
        return switch (function) {
            case COUNT -> tally.count;
            case COUNT_DISTINCT -> (long) tally.values.size();
            case SUM -> isInt ? (Object) tally.sum.wrapped() : Functions.finite(tally.sum.over(1));
            case AVG -> Functions.finite(tally.sum.over(tally.count));
            case MIN, MAX, MIN_BY, MAX_BY, FIRST, LAST -> tally.kept;
            case VAR_POP -> Functions.finite(tally.squares / tally.count);
            case VAR_SAMP -> Functions.finite(tally.squares / (tally.count - 1));
            case STDDEV_POP -> Functions.sqrt(tally.squares / tally.count);
            case STDDEV_SAMP -> Functions.sqrt(tally.squares / (tally.count - 1));
            case EMA -> Functions.finite(tally.mean);
            case MEDIAN -> median(sorted(tally));
            case PERCENTILE -> percentile(sorted(tally));
        };
    }

    private static List<Object> sorted(Tally tally) {
        List<Object> values = (List<Object>) tally.values;
        values.sort(Values::compare);
        return values;
    }

    private static Object median(List<Object> sorted) {
        double low = (Double) sorted.get((sorted.size() - 1) / 2);
        double high = (Double) sorted.get(sorted.size() / 2);
        return low == high ? low : low / 2 + high / 2;
    }

    /** The share's numerator and denominator are literals, so they need no scope. */
    private Object percentile(List<Object> sorted) {
        int rank = BigDecimal.valueOf((Long) arguments[1].value(null)).multiply(BigDecimal.valueOf(sorted.size()))
                .divide(BigDecimal.valueOf((Long) arguments[2].value(null)), 0, RoundingMode.CEILING).intValue();
        return sorted.get(Math.max(rank, 1) - 1);
    }
}
