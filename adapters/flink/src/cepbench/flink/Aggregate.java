package cepbench.flink;

import java.io.Serializable;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** An aggregate of a window, or of the events bound to a pattern's atom. */
record Aggregate(Function function, Expression argument, int atom) implements Serializable {
    enum Function {
        COUNT, COUNT_DISTINCT, SUM, AVG, MIN, MAX, FIRST, LAST;

        static Function named(String pascalCase) {
            return valueOf(pascalCase.replaceAll("(?<=.)(?=[A-Z])", "_").toUpperCase(Locale.ROOT));
        }
    }

    /** The running value. Events may be added in any order, as Flink's time windows do. */
    static final class Tally {
        private final Aggregate aggregate;
        private final Set<Object> distinct;
        private long count;
        private Object kept;
        private Event keptFrom;
        private long intSum;
        /** How often 2^64 must be added to `intSum` to undo its wrapping. */
        private long wraps;
        private double floatSum;
        private double roundingError;

        Tally(Aggregate aggregate) {
            this.aggregate = aggregate;
            distinct = aggregate.function == Function.COUNT_DISTINCT ? new HashSet<>() : null;
        }

        void add(Event event) {
            Object value = aggregate.argument.value(event);
            if (value == null) {
                return;
            }
            if (distinct != null) {
                distinct.add(Operators.canonical(value));
            } else if (aggregate.function == Function.SUM || aggregate.function == Function.AVG) {
                addToSum(value);
            }
            if (count == 0 || replacesKept(value, event)) {
                kept = value;
                keptFrom = event;
            }
            count++;
        }

        Object value() {
            return switch (aggregate.function) {
                case COUNT -> count;
                case COUNT_DISTINCT -> (long) distinct.size();
                case SUM -> count == 0 ? null : kept instanceof Long ? (Object) intSum : Operators.finite(sum());
                case AVG -> count == 0 ? null : Operators.finite(sum() / count);
                case MIN, MAX, FIRST, LAST -> kept;
            };
        }

        private boolean replacesKept(Object value, Event event) {
            return switch (aggregate.function) {
                case MIN -> Operators.compare(value, kept) < 0;
                case MAX -> Operators.compare(value, kept) > 0;
                case FIRST -> event.compareTo(keptFrom) < 0;
                case LAST -> event.compareTo(keptFrom) > 0;
                default -> false;
            };
        }

        private void addToSum(Object value) {
            if (value instanceof Long number) {
                long sum = intSum + number;
                if (((intSum ^ sum) & (number ^ sum)) < 0) {
                    wraps += Long.signum(number);
                }
                intSum = sum;
            } else {
                // Neumaier's compensated summation.
                double number = (Double) value;
                double sum = floatSum + number;
                roundingError += Math.abs(floatSum) >= Math.abs(number)
                        ? floatSum - sum + number
                        : number - sum + floatSum;
                floatSum = sum;
            }
        }

        private double sum() {
            return kept instanceof Long ? Math.scalb((double) wraps, Long.SIZE) + intSum : floatSum + roundingError;
        }
    }
}
