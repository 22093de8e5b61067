package cepbench.esper;

import cepbench.kit.Expr;
import cepbench.kit.Field;
import cepbench.kit.Query;
import cepbench.kit.StreamSchema;
import cepbench.kit.Type;
import java.util.List;
import java.util.Set;

/**
 * A raw or derived stream as Esper knows it.
 *
 * @param roots the raw streams whose events bring its own about
 * @param isOnePerEvent whether each raw event brings about at most one, and the clock none. Only then
 *     is Esper's order of its events the language's
 */
record EventStream(String name, List<String> names, List<Field> fields, String trigger, String target,
        Set<Integer> roots, boolean isOnePerEvent) {

    static final String TIME = "_time";
    static final String ID = "_id";
    static final String TRIGGER = "_trigger";
    static final String TARGET = "_target";

    static EventStream raw(int number, StreamSchema schema) {
        String name = Epl.nameOr(schema.name(), "_Stream" + number);
        return new EventStream(name, Epl.fieldNames(schema.fields()), schema.fields(), ID, ID, Set.of(number), true);
    }

    static EventStream derived(Query query, Set<Integer> roots, boolean isOnePerEvent) {
        String name = "_" + Epl.nameOr(query.name(), "query") + "_" + query.id();
        return new EventStream(
                name, Epl.fieldNames(query.columns()), query.columns(), TRIGGER, TARGET, roots, isOnePerEvent);
    }

    String property(int attribute) {
        return attribute == Expr.TIME ? TIME : Epl.quoted(names.get(attribute));
    }

    Type type(int attribute) {
        return attribute == Expr.TIME ? Type.INT : fields.get(attribute).type();
    }
}
