package cepbench.kit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Holds back the events that may yet be overtaken. */
final class ReorderBuffer {
    private static final Comparator<Event> ORDER =
            (a, b) -> a.timeNs() != b.timeNs() ? Long.compare(a.timeNs(), b.timeNs()) : Long.compare(a.id(), b.id());

    private final PriorityQueue<Event> waiting = new PriorityQueue<>(ORDER);

    ReorderBuffer copy() {
        ReorderBuffer copy = new ReorderBuffer();
        copy.waiting.addAll(waiting);
        return copy;
    }

    /** Takes more events, and gives all those up to the watermark, in the order in which queries see them. */
    List<Event> release(Batch batch) {
        if (waiting.isEmpty() && batch.isReady()) {
            return Arrays.asList(batch.events());
        }
        long watermarkNs = batch.watermarkNs();
        List<Event> ready = new ArrayList<>(batch.events().length);
        while (!waiting.isEmpty() && waiting.peek().timeNs() <= watermarkNs) {
            ready.add(waiting.poll());
        }
        for (Event event : batch.events()) {
            if (event.timeNs() <= watermarkNs) {
                ready.add(event);
            } else {
                waiting.add(event);
            }
        }
        ready.sort(ORDER);
        return ready;
    }
}
