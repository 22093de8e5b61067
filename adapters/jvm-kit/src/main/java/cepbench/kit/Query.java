package cepbench.kit;

import java.util.List;

/**
 * A checked query. The contract's queries.wit says what each part means. Here and in its parts,
 * whatever the contract calls optional is null when it is absent.
 */
public record Query(int id, String name, String text, String ownText, List<Field> columns, Body body,
        boolean emit, Long startNs, Long stopNs) {

    /** Whether the time is within the query's {@code start} and {@code stop}. */
    public boolean sees(long timeNs) {
        return (startNs == null || startNs <= timeNs) && (stopNs == null || timeNs < stopNs);
    }
}
