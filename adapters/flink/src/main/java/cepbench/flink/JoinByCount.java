package cepbench.flink;

import java.io.IOException;
import java.util.ArrayDeque;
import org.apache.flink.util.Collector;

/** A join {@code WITHIN n EVENTS}. */
final class JoinByCount extends Remembering<Event> {
    private static final long serialVersionUID = 1L;

    private final long count;

    JoinByCount(Pairing pairing, long count) {
        super(pairing);
        this.count = count;
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> results) throws IOException {
        Sides<Event> sides = sides();
        boolean isLeft = event.stream() == pairing.leftStream();
        if (isLeft) {
            for (Event earlier : sides.right) {
                pairing.offer(new Pairing.Pair(event, earlier), event, earlier, results);
            }
        }
        if (event.stream() == pairing.rightStream()) {
            for (Event earlier : sides.left) {
                pairing.offer(new Pairing.Pair(earlier, event), event, earlier, results);
            }
            remember(sides.right, event);
        }
        if (isLeft) {
            remember(sides.left, event);
        }
    }

    private void remember(ArrayDeque<Event> side, Event event) {
        if (side.size() == count) {
            side.removeFirst();
        }
        side.addLast(event);
    }
}
