package cepbench.drools;

import cepbench.kit.Accepted;
import cepbench.kit.Clock;
import cepbench.kit.Event;
import cepbench.kit.Field;
import cepbench.kit.JavaCalls;
import cepbench.kit.Query;
import cepbench.kit.Results;
import cepbench.kit.StreamSchema;
import cepbench.kit.Type;
import java.util.ArrayList;
import java.util.List;

/** Runs the rules that a workload gives as {@code own.drools}. They know this object as {@code results}. */
public final class OwnRules extends Session {
    private final List<FactType> raw = new ArrayList<>();
    private final Results results;
    private Query query;
    private RuleBase rules;

    OwnRules(List<StreamSchema> schemas, Results results) {
        super(Clock.real());
        schemas.forEach(schema -> raw.add(FactType.forOwnText(raw.size(), schema)));
        this.results = results;
    }

    /** For the rules: passes on a result, of which only the values are checked. */
    public void add(Object... values) {
        addAt(0, 0L, 0, values);
    }

    /** For the rules: passes on a whole result. A null trigger says that the clock completed it. */
    public void addAt(long timeNs, Long trigger, long target, Object... values) {
        List<Field> columns = query.columns();
        if (values.length != columns.size()) {
            throw new IllegalArgumentException("a result has " + values.length + " values, and not " + columns.size());
        }
        for (int place = 0; place < values.length; place++) {
            Type due = columns.get(place).type();
            Object value = values[place];
            if (value != null && !JavaCalls.javaClass(due).isInstance(value)
                    && !(due == Type.INT && value instanceof Integer)) {
                throw new IllegalArgumentException(
                        "value " + (place + 1) + " of a result is no " + JavaCalls.javaClass(due).getSimpleName());
            }
        }
        results.add(query, timeNs, trigger == null ? Results.NO_TRIGGER : trigger, target, values);
    }

    @Override
    public Accepted addQuery(Query added) {
        query = added;
        clock.cover(query);
        StringBuilder text = new StringBuilder("global " + OwnRules.class.getName() + " results;\n");
        raw.forEach(type -> text.append(type.declaration(" @role(event)")));
        rules = RuleBase.of(text + query.ownText(), raw);
        return new Accepted(null, !query.ownText().contains("results.addAt"));
    }

    @Override
    public void start() {
        open(rules, this);
    }

    @Override
    public void accept(Event event) {
        send(event, true);
    }
}
