package cepbench.flink;

import java.io.Serializable;

/** A checked expression as a function. */
interface Expression extends Serializable {
    /** Stands in for a condition that is not written. */
    Expression TRUE = scope -> true;

    Object value(Scope scope);

    default boolean holds(Scope scope) {
        return Boolean.TRUE.equals(value(scope));
    }

    static Object[] values(Expression[] expressions, Scope scope) {
        Object[] values = new Object[expressions.length];
        for (int place = 0; place < values.length; place++) {
            values[place] = expressions[place].value(scope);
        }
        return values;
    }
}
