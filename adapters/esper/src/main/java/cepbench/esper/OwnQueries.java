package cepbench.esper;

import cepbench.kit.Accepted;
import cepbench.kit.Declined;
import cepbench.kit.JavaCalls;
import cepbench.kit.Query;
import cepbench.kit.Results;
import cepbench.kit.Type;
import com.espertech.esper.common.client.EventBean;
import com.espertech.esper.common.client.EventPropertyGetter;
import com.espertech.esper.common.client.EventType;
import com.espertech.esper.common.internal.util.JavaClassHelper;
import com.espertech.esper.runtime.client.EPStatement;
import java.util.ArrayList;
import java.util.List;

/** Deploys the EPL that a workload gives as {@code own.esper}. Its last statement gives the results. */
final class OwnQueries {
    private static final List<String> STAMP = List.of(EventStream.TIME, EventStream.TRIGGER, EventStream.TARGET);

    private final Session session;
    private final Results results;
    private final List<Module> modules = new ArrayList<>();

    OwnQueries(List<EventStream> raw, Results results) {
        session = new Session(Session.Clock.TRUE, raw);
        this.results = results;
    }

    Session session() {
        return session;
    }

    Accepted add(Query query) {
        Declined.when(query.startNs() != null || query.stopNs() != null, "own text cannot have a `start` or a `stop`");
        OwnTextCheck.check(query.ownText());
        Module module = session.compile(query.id(), query.ownText(), List.copyOf(modules));
        modules.add(module);
        session.followTime();
        EPStatement[] statements = session.deploy(module).getStatements();
        if (!query.emit()) {
            return Accepted.PLAINLY;
        }
        Declined.when(statements.length == 0, "the own text has no statement");
        EPStatement last = statements[statements.length - 1];
        EventType row = last.getEventType();
        EventPropertyGetter[] columns = columns(query, row);
        boolean hasStamp = STAMP.stream().allMatch(row::isProperty);
        last.addListener((arrived, left, statement, runtime) -> {
            for (int place = 0; arrived != null && place < arrived.length; place++) {
                deliver(query, arrived[place], columns, hasStamp);
            }
        });
        return new Accepted(null, !hasStamp);
    }

    private static EventPropertyGetter[] columns(Query query, EventType row) {
        String[] names = row.getPropertyNames();
        EventPropertyGetter[] getters = new EventPropertyGetter[query.columns().size()];
        Declined.when(names.length < getters.length,
                "the last statement has " + names.length + " columns, and the query " + getters.length);
        for (int place = 0; place < getters.length; place++) {
            Type due = query.columns().get(place).type();
            Class<?> found = JavaClassHelper.getBoxedType(row.getPropertyType(names[place]));
            boolean fits = found == JavaCalls.javaClass(due) || (due == Type.INT && found == Integer.class);
            Declined.when(!fits, "the column `" + names[place] + "` of the last statement is no " + Epl.typeName(due));
            getters[place] = row.getGetter(names[place]);
        }
        return getters;
    }

    private void deliver(Query query, EventBean row, EventPropertyGetter[] columns, boolean hasStamp) {
        Object[] values = new Object[columns.length];
        for (int place = 0; place < values.length; place++) {
            values[place] = columns[place].get(row);
        }
        if (hasStamp) {
            results.add(query, number(row, EventStream.TIME), number(row, EventStream.TRIGGER),
                    number(row, EventStream.TARGET), values);
        } else {
            results.add(query, 0, 0, 0, values);
        }
    }

    /** A null trigger says that the clock completed the result. */
    private static long number(EventBean row, String property) {
        return row.get(property) instanceof Number number ? number.longValue() : Results.NO_TRIGGER;
    }
}
