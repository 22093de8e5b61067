package cepbench.kit;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One pass of an engine. All calls come from one thread, and may add to the pass's {@link Results}. */
public interface Engine {
    /** Makes an engine with no state from any earlier pass. */
    @FunctionalInterface
    interface Factory {
        /** Throws {@link Declined} to refuse an option's value, or the streams. */
        Engine open(List<StreamSchema> streams, Map<String, String> options, Results results) throws Exception;
    }

    /**
     * Comes before any query. Only an engine whose {@link Description} asks for them gets more than one
     * thread, or a folder.
     *
     * @param stateFolder an empty folder for checkpoints, or null if the pass will take none
     */
    default void useResources(int threads, Path stateFolder) throws Exception { }

    /** Throws {@link Declined} for a query that the engine cannot state, which ends the pass. */
    Accepted addQuery(Query query) throws Exception;

    /** Follows the queries that are there from the beginning. This is off the clock. */
    default void start() throws Exception { }

    /** The query has a {@code stop}, and the clock has passed the end of its last span. */
    default void removeQuery(int id) throws Exception { }

    /** Events come in the order in which queries see them: by time, and then by id. */
    void accept(Event event) throws Exception;

    /** No event with a time below this will follow, so spans that end by then are complete. */
    default void advance(long watermarkNs) throws Exception { }

    /** Ends the input. All results are due before this returns. */
    default void finish() throws Exception { }

    /** An engine that works on other threads returns once they have taken all the events so far. */
    default void catchUp() throws Exception { }

    /** Figures of its own about the pass, by name. */
    default Map<String, Long> counters() {
        return Map.of();
    }

    /** Stores all the state, once all results so far have been flushed, and gives its size in bytes. */
    default long checkpoint() throws Exception {
        throw new UnsupportedOperationException("the engine keeps no checkpoints");
    }

    /** Fails, and returns when it is ready to go on from its last checkpoint, or from the start if there is none. */
    default void failAndRecover() throws Exception {
        throw new UnsupportedOperationException("the engine keeps no checkpoints");
    }

    /** Frees what the pass holds, whether or not it finished. This is off the clock. */
    default void close() throws Exception { }
}
