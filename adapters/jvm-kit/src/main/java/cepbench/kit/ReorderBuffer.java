package cepbench.kit;

import java.util.ArrayList;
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
    List<Event> release(Event[] arrivals, long watermarkNs) {
        List<Event> ready = new ArrayList<>(arrivals.length);
        while (!waiting.isEmpty() && waiting.peek().timeNs() <= watermarkNs) {
            ready.add(waiting.poll());
        }
        for (Event event : arrivals) {
            if (event.timeNs() <= watermarkNs) {
                ready.add(event);
            } else {
                waiting.add(event);
            }
        }
        // On input that is in order, this is one pass.
        ready.sort(ORDER);
        return ready;
    }
}
