package cepbench.drools;

import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Field;
import cepbench.kit.Query;
import cepbench.kit.StreamSchema;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.SourceVersion;

/** A raw or derived stream as a declared type. Only here do a user's names reach a rule. */
record FactType(String name, List<String> names, List<Field> fields, boolean isDerived) {
    /** With more, Drools gives a type no constructor of all its fields. */
    static final int MOST_FIELDS = 110;

    FactType {
        Declined.when(fields.size() > MOST_FIELDS, "a declared type can have only " + MOST_FIELDS + " fields");
    }

    static FactType raw(int number, StreamSchema schema) {
        return new FactType(numbered("S", number, schema.name()), numbered(schema.fields()), schema.fields(), false);
    }

    static FactType derived(Query query) {
        return new FactType(numbered("Q", query.id(), query.name()), numbered(query.columns()), query.columns(), true);
    }

    /** It has the user's names where Java can take them. */
    static FactType forOwnText(int number, StreamSchema schema) {
        List<String> names = new ArrayList<>();
        for (Field field : schema.fields()) {
            names.add(isPlain(field.name()) ? field.name() : "_f" + names.size());
        }
        return new FactType(isPlain(schema.name()) ? schema.name() : "_Stream" + number, names, schema.fields(), false);
    }

    String declaration(String annotations) {
        List<String> members = new ArrayList<>();
        for (Field field : fields) {
            members.add(names.get(members.size()) + " : " + Java.typeName(field.type()));
        }
        members.add("_time : long");
        members.addAll(isDerived ? List.of("_trigger : long", "_target : long") : List.of("_id : long"));
        return Translation.declaration(name + annotations, members);
    }

    String property(int attribute) {
        return attribute == Expr.TIME ? "_time" : names.get(attribute);
    }

    String read(String event, int attribute) {
        return attribute == Expr.TIME ? time(event) : event + ".getF" + names.get(attribute).substring(1) + "()";
    }

    String time(String event) {
        return event + ".get_time()";
    }

    String trigger(String event) {
        return event + (isDerived ? ".get_trigger()" : ".get_id()");
    }

    String target(String event) {
        return event + (isDerived ? ".get_target()" : ".get_id()");
    }

    /** Reads this Java expression as the event in hand. */
    Java scope(String event) {
        return leaf -> read(event, ((Expr.Current) leaf).attribute());
    }

    private static boolean isPlain(String name) {
        return name.matches("[A-Za-z][A-Za-z0-9_]*") && !SourceVersion.isKeyword(name);
    }

    private static List<String> numbered(List<Field> fields) {
        List<String> names = new ArrayList<>();
        fields.forEach(field -> names.add(numbered("f", names.size(), field.name())));
        return names;
    }

    /** The number keeps a name apart from keywords, and from those that differ only in case. */
    private static String numbered(String prefix, int number, String name) {
        return prefix + number + (name.matches("\\w{1,40}") ? "_" + name : "");
    }
}
