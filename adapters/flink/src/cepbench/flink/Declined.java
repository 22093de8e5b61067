package cepbench.flink;

/** A query that Flink cannot state with the same meaning. */
final class Declined extends Exception {
    private static final long serialVersionUID = 1L;

    Declined(String reason) {
        super(reason);
    }

    static void when(boolean applies, String reason) throws Declined {
        if (applies) {
            throw new Declined(reason);
        }
    }
}
