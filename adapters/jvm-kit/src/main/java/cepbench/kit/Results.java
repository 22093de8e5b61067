package cepbench.kit;

/** Where an engine puts its results. Another thread encodes and sends them. */
public final class Results {
    /** The trigger of a result that the clock completed. */
    public static final long NO_TRIGGER = -1;

    private static final int RESULTS_PER_HANDOVER = 4096;

    private final Output output;
    private Gathered gathered = new Gathered(0);

    Results(Output output) {
        this.output = output;
    }

    /** Gives another thread of the engine a place of its own. That thread must {@link #flush} it. */
    public Results forAnotherThread() {
        return new Results(output);
    }

    /**
     * Adds a result, unless the query only feeds others. Only one thread may call this.
     *
     * @param values one for each column, perhaps followed by others. The array must not change
     *     afterwards. Any {@link Number} will do for a number, and a float that is not finite is null
     */
    public void add(Query query, long timeNs, long trigger, long target, Object[] values) {
        if (!query.emit()) {
            return;
        }
        gathered.add(query, timeNs, trigger, target, values);
        if (gathered.size() == RESULTS_PER_HANDOVER) {
            flush();
        }
    }

    /** Sends what has been added. For the engine's own thread, the kit does this after each batch. */
    public void flush() {
        if (gathered.size() > 0) {
            output.emit(gathered);
            gathered = new Gathered(gathered.size());
        }
    }
}
