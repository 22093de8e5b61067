package cepbench.flink.common;

import cepbench.kit.Query;
import cepbench.kit.Results;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What a job's sinks share, whichever thread they are on. */
final class Sinks {
    private final Map<Integer, Query> queries = new ConcurrentHashMap<>();
    private final ThreadLocal<Results> results;
    private final Set<Object> unfinished = new HashSet<>();

    Sinks(Results ofEngine) {
        results = ThreadLocal.withInitial(ofEngine::forAnotherThread);
    }

    void add(Query query) {
        queries.put(query.id(), query);
    }

    Query query(int id) {
        return queries.get(id);
    }

    /** What a failed task had not flushed dies with its thread. */
    Results ofThisThread() {
        return results.get();
    }

    synchronized void opened(Object writer) {
        unfinished.add(writer);
    }

    synchronized void finished(Object writer) {
        unfinished.remove(writer);
        notifyAll();
    }

    synchronized void forgetWriters() {
        unfinished.clear();
    }

    synchronized void awaitFinished() throws InterruptedException {
        while (!unfinished.isEmpty()) {
            wait();
        }
    }
}
