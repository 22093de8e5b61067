package cepbench.kit;

/** Says why an engine cannot take a query, a stream or an option. Declining is no fault. */
public final class Declined extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Declined(String reason) {
        super(reason);
    }

    public static void when(boolean condition, String reason) {
        if (condition) {
            throw new Declined(reason);
        }
    }
}
