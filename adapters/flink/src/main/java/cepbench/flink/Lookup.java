package cepbench.flink;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import org.apache.flink.util.Collector;

/** {@code LOOKUP} and {@code LEFT LOOKUP}. */
final class Lookup extends Remembering<Event> {
    private static final long serialVersionUID = 1L;

    private final Expression isRow;
    private final boolean needsOnlyLatest;
    private final boolean isOuter;

    Lookup(Pairing pairing, Expression isRow, boolean needsOnlyLatest, boolean isOuter) {
        super(pairing);
        this.isRow = isRow;
        this.needsOnlyLatest = needsOnlyLatest;
        this.isOuter = isOuter;
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> results) throws IOException {
        Sides<Event> sides = sides();
        if (event.stream() == pairing.leftStream()) {
            lookUp(event, sides.right, results);
        }
        if (event.stream() == pairing.rightStream() && isRow.holds(event)) {
            if (needsOnlyLatest) {
                sides.right.clear();
            }
            sides.right.add(event);
        }
        forgetIfEmpty(sides);
    }

    private void lookUp(Event event, ArrayDeque<Event> rows, Collector<Event> results) {
        for (Iterator<Event> latestFirst = rows.descendingIterator(); latestFirst.hasNext();) {
            if (pairing.offer(new Pairing.Pair(event, latestFirst.next()), event, event, results)) {
                return;
            }
        }
        Scope alone = new Pairing.Pair(event, null);
        if (isOuter && pairing.filter().holds(alone)) {
            results.collect(pairing.projection().byEvent(event, event, alone));
        }
    }
}
