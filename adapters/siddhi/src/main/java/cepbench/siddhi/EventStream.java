package cepbench.siddhi;

import cepbench.kit.Expr;
import cepbench.kit.Field;
import cepbench.kit.Query;
import cepbench.kit.StreamSchema;
import cepbench.kit.Type;
import java.util.ArrayList;
import java.util.List;

/**
 * A raw or derived stream as Siddhi knows it.
 *
 * @param names those of the fields, as they are written
 * @param isForOwnText whether its bools are such. For a translation they are objects, which can stay null
 */
record EventStream(String name, List<String> names, List<Field> fields, String trigger, String target,
        boolean isForOwnText) {
    static final String TIME = "_time";
    static final String ID = "_id";
    static final String TRIGGER = "_trigger";
    static final String TARGET = "_target";

    static EventStream raw(int number, StreamSchema schema, boolean isForOwnText) {
        String name = Syntax.nameOr(schema.name(), "_Stream" + number);
        return new EventStream(name, Syntax.fieldNames(schema.fields()), schema.fields(), ID, ID, isForOwnText);
    }

    static EventStream derived(Query query) {
        String name = "_" + Syntax.nameOr(query.name(), "query") + "_" + query.id();
        return new EventStream(name, Syntax.fieldNames(query.columns()), query.columns(), TRIGGER, TARGET, false);
    }

    String attribute(int place) {
        return place == Expr.TIME ? TIME : names.get(place);
    }

    /** The fields, and then the time and the ids. */
    List<String> attributes() {
        List<String> all = new ArrayList<>(names);
        all.addAll(trigger.equals(ID) ? List.of(TIME, ID) : List.of(TIME, TRIGGER, TARGET));
        return all;
    }

    List<String> typedAttributes() {
        List<String> typed = new ArrayList<>();
        for (String attribute : attributes()) {
            Type type = typed.size() < fields.size() ? fields.get(typed.size()).type() : Type.INT;
            typed.add(attribute + " " + (type == Type.BOOLEAN && !isForOwnText ? "object" : Syntax.typeName(type)));
        }
        return typed;
    }

    String definition() {
        return Syntax.applied("define stream " + Syntax.quoted(name) + " ", typedAttributes());
    }

    /** The time, trigger and target of the event that a prefix such as {@code "_l."} names. */
    List<String> stamp(String prefix) {
        return List.of(prefix + TIME, prefix + trigger, prefix + target);
    }

    /** Reads the event that the prefix names as the one in hand. */
    Scope scope(String prefix) {
        return leaf -> prefix + attribute(((Expr.Current) leaf).attribute());
    }
}
