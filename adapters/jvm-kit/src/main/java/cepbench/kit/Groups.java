package cepbench.kit;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Runs an engine that compiles its queries together, and cannot change them afterwards. The queries that
 * come between the same two events share an instance, and each query with own text has one to itself.
 */
public final class Groups implements Engine {
    private final Supplier<Engine> forTranslations;
    private final Supplier<Engine> forOwnText;
    private final List<Group> waiting = new ArrayList<>();
    private final List<Group> running = new ArrayList<>();
    private Group open;

    private record Group(Engine engine, Set<Integer> queries) { }

    public Groups(Supplier<Engine> forTranslations, Supplier<Engine> forOwnText) {
        this.forTranslations = forTranslations;
        this.forOwnText = forOwnText;
    }

    @Override
    public Accepted addQuery(Query query) throws Exception {
        Group group;
        if (query.ownText() != null) {
            Declined.when(query.startNs() != null || query.stopNs() != null,
                    "own text cannot have a `start` or a `stop`");
            Declined.when(!query.emit(), "no query can read one that has own text");
            group = newGroup(forOwnText);
        } else {
            if (open == null) {
                open = newGroup(forTranslations);
            }
            group = open;
            for (Source source : query.body().sources()) {
                Declined.when(source.isDerived() && !group.queries().contains(source.number()),
                        "no query can read one that is running already, or has own text");
            }
        }
        Accepted accepted = group.engine().addQuery(query);
        group.queries().add(query.id());
        return accepted;
    }

    @Override
    public void start() throws Exception {
        for (Group group : waiting) {
            if (!group.queries().isEmpty()) {
                group.engine().start();
                running.add(group);
            }
        }
        waiting.clear();
        open = null;
    }

    /** A query past its {@code stop} sees no events, so it can stay until the last of its group goes. */
    @Override
    public void removeQuery(int id) throws Exception {
        start();
        for (Group group : List.copyOf(running)) {
            if (group.queries().remove(id) && group.queries().isEmpty()) {
                running.remove(group);
                group.engine().finish();
                group.engine().close();
            }
        }
    }

    @Override
    public void accept(Event event) throws Exception {
        if (!waiting.isEmpty()) {
            start();
        }
        for (Group group : running) {
            group.engine().accept(event);
        }
    }

    @Override
    public void advance(long watermarkNs) throws Exception {
        for (Group group : running) {
            group.engine().advance(watermarkNs);
        }
    }

    @Override
    public void finish() throws Exception {
        for (Group group : running) {
            group.engine().finish();
        }
    }

    @Override
    public void close() throws Exception {
        for (Group group : running) {
            group.engine().close();
        }
    }

    private Group newGroup(Supplier<Engine> engines) {
        Group group = new Group(engines.get(), new HashSet<>());
        waiting.add(group);
        return group;
    }
}
