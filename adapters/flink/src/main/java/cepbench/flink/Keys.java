package cepbench.flink;

import cepbench.kit.Operations;
import java.util.ArrayList;
import java.util.List;

/** Makes Flink's keys of expressions. */
final class Keys {
    /** Flink refuses a null key. No value equals this one. */
    private static final Object NOTHING = 0;

    private Keys() { }

    static Object of(Expression[] parts, Scope scope) {
        if (parts.length > 1) {
            List<Object> values = new ArrayList<>(parts.length);
            for (Expression part : parts) {
                values.add(Operations.asKey(part.value(scope)));
            }
            return values;
        }
        Object value = parts.length == 0 ? null : parts[0].value(scope);
        return value == null ? NOTHING : Operations.asKey(value);
    }
}
